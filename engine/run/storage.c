/* Gives the planned buffers their memory. */
#include "run/runner.h"

enum { MOST_SLACK_BYTES = 2 << 20 };

static const uint32_t POISON = 0xFFFFFFFF;

bool gr_report_too_large(struct runner *runner, const struct buffer *buffer)
{
    if (buffer)
        gr_say(runner->device.log, GR_ERROR, "too-large", buffer->place,
               "'%s' needs %.1f GiB, but one buffer on this device holds at most %.1f GiB",
               buffer->name, (double)buffer->bytes / (1 << 30),
               (double)runner->graph->max_allocation / (1 << 30));
    return buffer;
}

static bool check_dispatch_sizes(struct runner *runner)
{
    const uint32_t *limits = runner->device.properties.limits.maxComputeWorkGroupCount;
    EACH (const struct op, op, runner->graph->ops)
        for (uint32_t axis = 0; op->axes > 1 && axis < op->axes; axis++)
            if (!(gr_bounds(runner->graph, op->groups[axis]).greatest <= limits[axis])) {
                gr_say(runner->device.log, GR_ERROR, "too-large", op->place,
                       "'%s' may need more than the device's %u workgroups along axis %u", op->name,
                       limits[axis], axis);
                return false;
            }
    return true;
}

static bool has_own_memory(const struct buffer *buffer)
{
    return buffer->storage == STORAGE_STATE || buffer->storage == STORAGE_KEPT;
}

static bool size_own_memory(struct runner *runner, struct buffer *buffer)
{
    struct memory *memory = &runner->own[buffer->index];
    bool first = !memory->buffer;
    /* Each allocation stalls the GPU for about a millisecond, so narrow columns skip a few. */
    uint64_t slack = first ? 0 : MIN(buffer->bytes / 2, (uint64_t)MOST_SLACK_BYTES);
    uint64_t bytes = MIN(gr_round_up(buffer->bytes + slack, BUFFER_ALIGNMENT),
                         MAX(runner->graph->max_allocation, buffer->bytes));
    if (!gr_resize(&runner->device, memory, bytes, buffer->name))
        return false;
    buffer->address = memory->address;
    return !first || !buffer->rows_of ||
           gr_fill(&runner->device, memory, sizeof(uint32_t), buffer->rows_of->first_rows);
}

bool gr_apply_plan(struct runner *runner)
{
    struct gr_graph *graph = runner->graph;
    struct device *device = &runner->device;
    if (!check_dispatch_sizes(runner))
        return false;
    /* The arenas go first and come back last, and columns grow one by one, so growth never needs
     * room for two copies of everything. */
    for (uint32_t i = 0; i < graph->transients.count; i++)
        gr_release(device, &runner->arenas[i]);
    EACH (struct buffer, buffer, graph->buffers)
        if (has_own_memory(buffer) && runner->own[buffer->index].bytes < buffer->bytes &&
            !size_own_memory(runner, buffer))
            return false;
    for (uint32_t i = 0; i < graph->arena_count; i++)
        if (!gr_allocate(device, &runner->arenas[i], gr_arena_bytes(graph, i), false,
                         "transient buffers"))
            return false;
    EACH (struct buffer, buffer, graph->transients)
        buffer->address = runner->arenas[buffer->arena].address + buffer->offset;
    return gr_poison_arenas(runner);
}

bool gr_poison_arenas(struct runner *runner)
{
    for (uint32_t i = 0; i < runner->graph->arena_count; i++)
        if (!gr_fill(&runner->device, &runner->arenas[i], runner->arenas[i].bytes, POISON))
            return false;
    return true;
}

const struct memory *gr_memory_of(const struct runner *runner, const struct buffer *buffer,
                                  gr_clock clock, uint64_t *offset)
{
    if (buffer->items)
        EACH (const struct memory, block, runner->item_blocks) {
            *offset =
                buffer->items->addresses[gr_selected_item(buffer->items, clock)] - block->address;
            if (*offset < block->bytes)
                return block;
        }
    *offset = has_own_memory(buffer) ? 0 : buffer->offset;
    return has_own_memory(buffer) ? &runner->own[buffer->index] : &runner->arenas[buffer->arena];
}

void gr_release_storage(struct runner *runner)
{
    struct device *device = &runner->device;
    for (uint32_t i = 0; runner->own && i < runner->graph->buffers.count; i++)
        gr_release(device, &runner->own[i]);
    for (uint32_t i = 0; runner->arenas && i < runner->graph->transients.count; i++)
        gr_release(device, &runner->arenas[i]);
    EACH (struct memory, block, runner->item_blocks)
        gr_release(device, block);
    gr_release(device, &runner->control);
    gr_release(device, &runner->faults);
    gr_release(device, &runner->device_frame);
    gr_release(device, &runner->ring);
}
