/* Hands a finished pass's data to a host op, and its outputs back to the device. */
#include "run/runner.h"

#include <stdlib.h>

static bool gather_inputs(struct runner *runner, struct host_job *job, const uint32_t *latches)
{
    gr_host *host = &job->host;
    host->numbers = calloc(job->op->bindings.count + 1, sizeof(double));
    host->arrays = calloc(job->op->bindings.count + 1, sizeof(gr_array));
    if (!host->numbers || !host->arrays)
        return gr_out_of_memory(runner);
    EACH (const struct binding, binding, job->op->bindings) {
        const struct buffer *buffer = binding->buffer;
        if (binding->values[0])
            host->numbers[binding_index] = gr_evaluate(binding->values[0], host->clock, latches);
        if (!buffer)
            continue;
        gr_array *array = &host->arrays[binding_index];
        if (!gr_new_array(runner, buffer, binding->shape, host->clock, latches, array))
            return false;
        job->awaited |= gr_writes(binding);
        if (gr_reads(binding) && !buffer->items &&
            !gr_read_array(runner, buffer, host->clock, array))
            return false;
    }
    return true;
}

gr_status gr_serve_host(struct runner *runner, const struct op *op, gr_clock clock,
                        const uint32_t *latches)
{
    if (gr_wait_for_room(&runner->hosts) || gr_op_drains(op))
        gr_note_delay(runner, DELAY_HOST_NODE, op->name);
    struct host_job *job = calloc(1, sizeof *job);
    if (!job) {
        gr_out_of_memory(runner);
        return GR_FAILED;
    }
    *job =
        (struct host_job){{op->host, .clock = clock, .stats = gr_current_stats(runner)}, .op = op};
    if (!gather_inputs(runner, job, latches)) {
        gr_drop_job(&runner->hosts, job);
        return GR_FAILED;
    }
    if (!job->awaited)
        return gr_push_job(&runner->hosts, job);
    gr_status status = gr_push_job(&runner->hosts, job);
    EACH (const struct binding, binding, op->bindings)
        if (status == GR_OK && gr_writes(binding) &&
            !gr_write_array(runner, binding->buffer, clock, &job->host.arrays[binding_index]))
            status = GR_FAILED;
    gr_drop_job(&runner->hosts, job);
    return status;
}
