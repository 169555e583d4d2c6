#include "base/arena.h"

#include <stdlib.h>
#include <string.h>

enum { BLOCK_BYTES = 1 << 16 };

struct arena_block {
    struct arena_block *next;
    size_t used;
    size_t size;
    max_align_t data[];
};

void *gr_alloc(struct arena *arena, size_t count, size_t size)
{
    if (size && count > SIZE_MAX / 2 / size)
        longjmp(arena->escape, GR_FAILED);
    size_t bytes = gr_round_up(count * size, sizeof(max_align_t));
    struct arena_block *block = arena->blocks;
    if (!block || block->size - block->used < bytes) {
        size_t block_size = MAX(bytes, (size_t)BLOCK_BYTES);
        block = calloc(1, sizeof *block + block_size);
        if (!block)
            longjmp(arena->escape, GR_FAILED);
        block->size = block_size;
        block->next = arena->blocks;
        arena->blocks = block;
    }
    void *memory = (char *)block->data + block->used;
    block->used += bytes;
    return memory;
}

void gr_arena_free(struct arena *arena)
{
    while (arena->blocks) {
        struct arena_block *block = arena->blocks;
        arena->blocks = block->next;
        free(block);
    }
}

char *gr_copy_text(struct arena *arena, const char *text, size_t length)
{
    char *copy = gr_alloc(arena, length + 1, 1);
    memcpy(copy, text, length);
    return copy;
}

char *gr_format(struct arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    size_t size = length > 0 ? (size_t)length + 1 : 1;
    char *text = gr_alloc(arena, size, 1);
    va_start(arguments, format);
    vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return text;
}

bool gr_same(const char *a, const char *b)
{
    return a && b && strcmp(a, b) == 0;
}

bool gr_starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

uint64_t gr_round_up(uint64_t value, uint64_t multiple)
{
    return (value + multiple - 1) / multiple * multiple;
}

void gr_push(struct arena *arena, struct list *list, const void *item)
{
    if (list->count == list->capacity) {
        list->capacity = MAX(4, list->capacity * 2);
        void **items = gr_alloc(arena, list->capacity, sizeof(void *));
        if (list->count)
            memcpy(items, list->items, list->count * sizeof(void *));
        list->items = items;
    }
    list->items[list->count++] = (void *)item;
}

bool gr_contains(const struct list *list, const void *item)
{
    EACH (void, member, *list)
        if (member == item)
            return true;
    return false;
}

void gr_push_once(struct arena *arena, struct list *list, const void *item)
{
    if (!gr_contains(list, item))
        gr_push(arena, list, item);
}
