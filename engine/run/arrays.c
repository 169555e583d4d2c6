/* Buffers as dense arrays on the host. */
#include "kernel/ports.h"
#include "run/host.h"
#include "run/runner.h"

#include <stdlib.h>
#include <string.h>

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

bool gr_out_of_memory(const struct runner *runner)
{
    gr_say(runner->device.log, GR_ERROR, "out-of-memory", NOWHERE, "out of memory");
    return false;
}

static bool transfer(struct runner *runner, const struct buffer *buffer, gr_clock clock,
                     const gr_array *array, bool to_host)
{
    uint64_t offset = 0;
    const struct memory *memory = gr_memory_of(runner, buffer, clock, &offset);
    gr_array stored = *array;
    if (buffer->interleaved) {
        stored.shape[0] = (uint32_t)gr_round_up(array->shape[0], 1 << INTERLEAVE_LOG2);
        stored.data = calloc(gr_array_bytes(&stored) + 1, 1);
        if (!stored.data)
            return gr_out_of_memory(runner);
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

bool gr_read_array(struct runner *runner, const struct buffer *buffer, gr_clock clock,
                   const gr_array *array)
{
    return transfer(runner, buffer, clock, array, true);
}

bool gr_write_array(struct runner *runner, const struct buffer *buffer, gr_clock clock,
                    const gr_array *array)
{
    return transfer(runner, buffer, clock, array, false);
}

bool gr_new_array(struct runner *runner, const struct buffer *buffer, struct expr *const *shape,
                  gr_clock clock, const uint32_t *latches, gr_array *array)
{
    *array = (gr_array){buffer->type.name, buffer->type.size, .rank = buffer->rank};
    for (uint32_t axis = 0; axis < buffer->rank; axis++)
        array->shape[axis] = gr_to_uint(gr_evaluate(shape[axis], clock, latches));
    array->data = calloc(gr_array_bytes(array) + 1, 1);
    return array->data || gr_out_of_memory(runner);
}
