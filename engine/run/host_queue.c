/* Runs host ops in order on a worker thread, with copies of the data that they read. */
#include "run/host.h"
#include "run/runner.h"

#include <stdlib.h>

struct host_job {
    gr_host host;
    const struct op *op;
    bool awaited; /* the submitting thread takes the outputs, and frees the job */
};

static void free_job(struct host_job *job)
{
    for (uint32_t i = 0; job->host.arrays && i < job->op->bindings.count; i++)
        free(job->host.arrays[i].data);
    free(job->host.arrays);
    free(job->host.numbers);
    free(job);
}

static gr_status run_job(struct host_job *job)
{
    EACH (const struct binding, binding, job->op->bindings) {
        const struct item_set *set = binding->buffer ? binding->buffer->items : NULL;
        gr_status status = set ? gr_fill_item(set, gr_selected_item(set, job->host.clock),
                                              job->host.arrays[binding_index].data)
                               : GR_OK;
        if (status != GR_OK)
            return status;
    }
    return gr_call_host(&job->host, job->op->type->host->run);
}

static void *work(void *argument)
{
    struct host_queue *queue = argument;
    pthread_mutex_lock(&queue->lock);
    while (queue->done < queue->pushed || !queue->closing) {
        if (queue->done == queue->pushed) {
            pthread_cond_wait(&queue->changed, &queue->lock);
            continue;
        }
        struct host_job *job = queue->jobs[queue->done % HOST_JOBS];
        gr_status status = queue->status;
        pthread_mutex_unlock(&queue->lock);
        if (status == GR_OK)
            status = run_job(job);
        if (!job->awaited)
            free_job(job);
        pthread_mutex_lock(&queue->lock);
        queue->status = status;
        queue->done++;
        pthread_cond_broadcast(&queue->changed);
    }
    pthread_mutex_unlock(&queue->lock);
    return NULL;
}

bool gr_start_host_queue(struct runner *runner)
{
    struct host_queue *queue = &runner->hosts;
    *queue =
        (struct host_queue){.lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
    queue->started = pthread_create(&queue->thread, NULL, work, queue) == 0;
    if (!queue->started)
        gr_say(runner->device.log, GR_ERROR, "no-thread", NOWHERE, "cannot start a thread");
    return queue->started;
}

void gr_stop_host_queue(struct host_queue *queue)
{
    if (!queue->started)
        return;
    pthread_mutex_lock(&queue->lock);
    queue->closing = true;
    pthread_cond_broadcast(&queue->changed);
    pthread_mutex_unlock(&queue->lock);
    pthread_join(queue->thread, NULL);
}

gr_status gr_wait_for_hosts(struct host_queue *queue)
{
    pthread_mutex_lock(&queue->lock);
    while (queue->done < queue->pushed)
        pthread_cond_wait(&queue->changed, &queue->lock);
    gr_status status = queue->status;
    pthread_mutex_unlock(&queue->lock);
    return status;
}

static gr_status push(struct host_queue *queue, struct host_job *job)
{
    pthread_mutex_lock(&queue->lock);
    while (queue->pushed - queue->done == HOST_JOBS)
        pthread_cond_wait(&queue->changed, &queue->lock);
    queue->jobs[queue->pushed++ % HOST_JOBS] = job;
    gr_status status = queue->status;
    pthread_cond_broadcast(&queue->changed);
    pthread_mutex_unlock(&queue->lock);
    return status;
}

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
    struct host_job *job = calloc(1, sizeof *job);
    if (!job) {
        gr_out_of_memory(runner);
        return GR_FAILED;
    }
    *job =
        (struct host_job){{op->host, .clock = clock, .stats = gr_current_stats(runner)}, .op = op};
    if (!gather_inputs(runner, job, latches)) {
        free_job(job);
        return GR_FAILED;
    }
    if (!job->awaited)
        return push(&runner->hosts, job);
    push(&runner->hosts, job);
    gr_status status = gr_wait_for_hosts(&runner->hosts);
    EACH (const struct binding, binding, op->bindings)
        if (status == GR_OK && gr_writes(binding) &&
            !gr_write_array(runner, binding->buffer, clock, &job->host.arrays[binding_index]))
            status = GR_FAILED;
    free_job(job);
    return status;
}
