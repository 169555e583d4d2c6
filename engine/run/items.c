/* Brings host nodes' items onto the device, filling them on all cores. */
#include "run/host.h"
#include "run/runner.h"

#include <stdlib.h>
#include <unistd.h>

enum { MAX_THREADS = 32, BLOCK_BYTES = 256 << 20 };

struct upload {
    const struct item_set *set;
    uint32_t item;
    const struct memory *block;
    uint64_t offset;
};

struct uploader {
    struct device *device;
    struct list uploads;
    pthread_mutex_t lock; /* guards the device and what follows */
    uint32_t next;
    gr_status status;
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

static void *work(void *argument)
{
    struct uploader *uploader = argument;
    pthread_mutex_lock(&uploader->lock);
    while (uploader->status == GR_OK && uploader->next < uploader->uploads.count) {
        const struct upload *upload = uploader->uploads.items[uploader->next++];
        pthread_mutex_unlock(&uploader->lock);
        uint64_t bytes = gr_item_bytes(upload->set, upload->item);
        char *mapped = upload->block->mapped;
        void *data = mapped ? mapped + upload->offset : malloc(bytes + 1);
        gr_status status = data ? gr_fill_item(upload->set, upload->item, data) : GR_FAILED;
        pthread_mutex_lock(&uploader->lock);
        if (!data)
            gr_say(uploader->device->log, GR_ERROR, "out-of-memory", NOWHERE, "out of memory");
        if (status == GR_OK && !mapped &&
            !gr_upload(uploader->device, upload->block, upload->offset, data, bytes))
            status = GR_FAILED;
        if (uploader->status == GR_OK)
            uploader->status = status;
        if (!mapped)
            free(data);
    }
    pthread_mutex_unlock(&uploader->lock);
    return NULL;
}

gr_status gr_upload_items(struct runner *runner)
{
    struct uploader uploader = {.device = &runner->device, .lock = PTHREAD_MUTEX_INITIALIZER};
    EACH (const struct op, op, runner->graph->ops)
        EACH (const struct binding, binding, op->bindings) {
            const struct buffer *buffer = binding->buffer;
            if (op->kind != OP_HOST && buffer && buffer->items && !buffer->items->addresses &&
                !allocate_items(runner, buffer, &uploader.uploads))
                return GR_FAILED;
        }
    pthread_t threads[MAX_THREADS];
    long wanted =
        MIN(sysconf(_SC_NPROCESSORS_ONLN), (long)MIN(uploader.uploads.count, MAX_THREADS)) - 1;
    long started = 0;
    while (started < wanted && pthread_create(&threads[started], NULL, work, &uploader) == 0)
        started++;
    work(&uploader);
    while (started > 0)
        pthread_join(threads[--started], NULL);
    return uploader.status;
}
