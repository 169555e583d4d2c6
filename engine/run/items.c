/* Brings host nodes' items onto the device, filling them on all cores. */
#include "run/host.h"
#include "run/runner.h"

#include <stdlib.h>

enum { BLOCK_BYTES = 256 << 20 };

struct upload {
    const struct item_set *set;
    uint32_t item;
    const struct memory *block;
    uint64_t offset;
};

struct uploader {
    struct runner *runner;
    struct list uploads;
};

static uint64_t padded_bytes(const struct item_set *set, uint32_t item)
{
    return gr_round_up(MAX(gr_item_bytes(set, item), 1), BUFFER_ALIGNMENT);
}

static bool allocate_items(struct runner *runner, const struct buffer *buffer, struct list *uploads)
{
    struct item_set *set = buffer->items;
    uint32_t count = set->items.count;
    set->addresses = gr_alloc(runner->arena, count, sizeof(uint64_t));
    for (uint32_t first = 0, end = 0; first < count; first = end) {
        uint64_t bytes = 0;
        for (; end < count && (end == first || bytes + padded_bytes(set, end) <= BLOCK_BYTES);
             end++)
            bytes += padded_bytes(set, end);
        struct memory *block = NEW(runner->arena, struct memory);
        gr_push(runner->arena, &runner->item_blocks, block);
        if (!gr_allocate(&runner->device, block, bytes, set->items.streamed, buffer->name))
            return false;
        uint64_t offset = 0;
        for (uint32_t item = first; item < end; offset += padded_bytes(set, item++)) {
            struct upload *upload = NEW(runner->arena, struct upload);
            *upload = (struct upload){set, item, block, offset};
            gr_push(runner->arena, uploads, upload);
            set->addresses[item] = block->address + offset;
        }
    }
    return true;
}

static gr_status upload_item(void *context, uint32_t index)
{
    const struct uploader *uploader = context;
    const struct upload *upload = uploader->uploads.items[index];
    if (upload->block->mapped)
        return gr_fill_item(upload->set, upload->item,
                            (char *)upload->block->mapped + upload->offset);
    uint64_t bytes = gr_item_bytes(upload->set, upload->item);
    void *data = malloc(bytes + 1);
    if (!data) {
        gr_out_of_memory(uploader->runner);
        return GR_FAILED;
    }
    gr_status status = gr_fill_item(upload->set, upload->item, data);
    if (status == GR_OK &&
        !gr_transfer((struct transfer){&uploader->runner->device, upload->block, upload->offset,
                                       bytes, data, .among_others = true}))
        status = GR_FAILED;
    free(data);
    return status;
}

gr_status gr_upload_items(struct runner *runner)
{
    struct uploader uploader = {.runner = runner};
    EACH (const struct op, op, runner->graph->ops)
        EACH (const struct binding, binding, op->bindings) {
            const struct buffer *buffer = binding->buffer;
            if (op->kind != OP_HOST && buffer && buffer->items && !buffer->items->addresses &&
                !allocate_items(runner, buffer, &uploader.uploads))
                return GR_FAILED;
        }
    struct crew crew = {upload_item, &uploader, .tasks = uploader.uploads.count};
    if (!gr_open_lanes(&runner->device, crew.tasks))
        return GR_FAILED;
    gr_start_crew(&crew, gr_cores());
    gr_status status = gr_finish_crew(&crew);
    /* Where host and device share their memory, open lanes would add to the steps' peak. */
    gr_close_lanes(&runner->device);
    return status;
}
