/* Runs host ops in order on a worker thread, with copies of the data that they read. */
#include "kernel/ports.h"
#include "run/host.h"
#include "run/runner.h"

#include <stdlib.h>
#include <string.h>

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

/* Between the host's row-major order and an interleaved buffer's, in a block of whole groups. */
static void reorder(const gr_array *array, char *interleaved, bool to_host)
{
    const size_t together = 1 << INTERLEAVE_LOG2;
    size_t size = array->element_size;
    size_t width = array->shape[0] ? gr_array_bytes(array) / array->shape[0] / size : 0;
    for (size_t row = 0; row < array->shape[0]; row++)
        for (size_t k = 0; k < width; k++) {
            char *dense = (char *)array->data + (row * width + k) * size;
            char *stored = interleaved +
                           ((row - row % together) * width + k * together + row % together) * size;
            memcpy(to_host ? dense : stored, to_host ? stored : dense, size);
        }
}

static bool out_of_memory(struct runner *runner)
{
    gr_say(runner->device.log, GR_ERROR, "out-of-memory", NOWHERE, "out of memory");
    return false;
}

static bool transfer(struct runner *runner, const struct buffer *buffer, const gr_array *array,
                     bool to_host)
{
    uint64_t offset = 0;
    const struct memory *memory = gr_memory_of(runner, buffer, &offset);
    gr_array stored = *array;
    if (buffer->interleaved) {
        stored.shape[0] = (uint32_t)gr_round_up(array->shape[0], 1 << INTERLEAVE_LOG2);
        stored.data = calloc(gr_array_bytes(&stored) + 1, 1);
        if (!stored.data)
            return out_of_memory(runner);
        if (!to_host)
            reorder(array, stored.data, false);
    }
    bool moved =
        to_host ? gr_download(&runner->device, memory, offset, stored.data, gr_array_bytes(&stored))
                : gr_upload(&runner->device, memory, offset, stored.data, gr_array_bytes(&stored));
    if (buffer->interleaved) {
        if (to_host)
            reorder(array, stored.data, true);
        free(stored.data);
    }
    return moved;
}

static bool gather_inputs(struct runner *runner, struct host_job *job, const uint32_t *latches)
{
    gr_host *host = &job->host;
    host->numbers = calloc(job->op->bindings.count + 1, sizeof(double));
    host->arrays = calloc(job->op->bindings.count + 1, sizeof(gr_array));
    if (!host->numbers || !host->arrays)
        return out_of_memory(runner);
    EACH (const struct binding, binding, job->op->bindings) {
        const struct buffer *buffer = binding->buffer;
        if (binding->values[0])
            host->numbers[binding_index] = gr_evaluate(binding->values[0], host->clock, latches);
        if (!buffer)
            continue;
        gr_array *array = &host->arrays[binding_index];
        *array = (gr_array){buffer->type.name, buffer->type.size, .rank = buffer->rank};
        for (uint32_t axis = 0; axis < buffer->rank; axis++)
            array->shape[axis] =
                gr_to_uint(gr_evaluate(binding->shape[axis], host->clock, latches));
        array->data = calloc(gr_array_bytes(array) + 1, 1);
        if (!array->data)
            return out_of_memory(runner);
        job->awaited |= gr_writes(binding);
        if (gr_reads(binding) && !buffer->items && !transfer(runner, buffer, array, true))
            return false;
    }
    return true;
}

gr_status gr_serve_host(struct runner *runner, const struct op *op, gr_clock clock,
                        const uint32_t *latches)
{
    struct host_job *job = calloc(1, sizeof *job);
    if (!job) {
        out_of_memory(runner);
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
            !transfer(runner, binding->buffer, &job->host.arrays[binding_index], false))
            status = GR_FAILED;
    free_job(job);
    return status;
}
