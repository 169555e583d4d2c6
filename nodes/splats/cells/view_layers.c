#include "splats/cells/view_layers.h"

#include "common/parallel.h"
#include "common/statistics.h"
#include "splats/cells/box.h"

enum { GROUP_CHUNKS = 64 }; /* are tested, and read, together */
enum { SAMPLES_A_LAYER = 1024 };

/* Positive floats sort as their bits do. Splats of one depth are drawn in the store's order. */
static uint64_t key_of(const sight_camera *camera, const float mean[3], uint32_t chunk, size_t row)
{
    float depth = (float)fmax(sight_depth(camera, mean), FLT_MIN);
    uint32_t bits = 0;
    memcpy(&bits, &depth, sizeof bits);
    return (uint64_t)bits << 32 | (uint32_t)((size_t)chunk * CHUNK_SPLATS + row);
}

/* ---- Finding ---- */

typedef struct finder {
    const splat_store *store;
    const camera_list *cameras;
    uint32_t most;
    layer_list *stacks; /* one for each view, without `starts` */
    splat_box *groups;  /* around runs of chunks */
} finder;

/* The pieces come in the order of their chunks. */
static bool add_splats(view_layer *layer, uint32_t chunk, uint32_t count, io_report *report)
{
    layer->splats += count;
    if (!layer->piece_count || layer->pieces[layer->piece_count - 1].chunk != chunk)
        return APPEND(report, layer->pieces, layer->piece_count, ((layer_piece){chunk, count}));
    layer->pieces[layer->piece_count - 1].count += count;
    return true;
}

/* Every view gets the first chunk, since a buffer cannot be empty. */
static bool find_seen(const finder *find, view_layer *seen, io_report *report)
{
    const splat_store *store = find->store;
    for (uint32_t first = 0; first < store->chunk_count; first += GROUP_CHUNKS) {
        if (first && !sight_reaches_box(seen->camera, &find->groups[first / GROUP_CHUNKS]))
            continue;
        for (uint32_t chunk = first; chunk < MIN(first + GROUP_CHUNKS, store->chunk_count); chunk++)
            if ((!chunk || sight_reaches_box(seen->camera, &store->chunks[chunk].reach)) &&
                !add_splats(seen, chunk, store->chunks[chunk].count, report))
                return false;
    }
    return true;
}

typedef bool key_visitor(void *context, uint32_t chunk, uint64_t key, io_report *report);

static bool visit_keys(const splat_store *store, const view_layer *seen, key_visitor *visit,
                       void *context, io_report *report)
{
    store_reader from = {store, .report = report};
    float means[CHUNK_SPLATS][3];
    bool ok = true;
    for (size_t i = 0; ok && i < seen->piece_count; i++) {
        layer_piece piece = seen->pieces[i];
        ok = store_read_column(&from, piece.chunk, STORE_MEANS, means[0]);
        for (size_t row = 0; ok && row < piece.count; row++)
            ok = visit(context, piece.chunk, key_of(seen->camera, means[row], piece.chunk, row),
                       report);
    }
    store_reader_close(&from);
    return ok;
}

typedef struct key_sample {
    uint64_t *keys;
    size_t count;
    uint32_t stride, visited;
} key_sample;

static bool sample_key(void *context, uint32_t chunk, uint64_t key, io_report *report)
{
    (void)chunk;
    key_sample *sample = context;
    return sample->visited++ % sample->stride || APPEND(report, sample->keys, sample->count, key);
}

static int compare_with_layer(const void *key, const void *member)
{
    const view_layer *layer = member;
    return (*(const uint64_t *)key > layer->last_key) - (*(const uint64_t *)key < layer->first_key);
}

static bool place_key(void *context, uint32_t chunk, uint64_t key, io_report *report)
{
    const layer_list *stack = context;
    return add_splats(
        bsearch(&key, stack->all, stack->count, sizeof *stack->all, compare_with_layer), chunk, 1,
        report);
}

/* By single splats and not by chunks, all of which have one depth in a view from high above. */
static bool divide(const finder *find, const view_layer *seen, layer_list *stack, io_report *report)
{
    key_sample sample = {.stride = MAX(find->most / SAMPLES_A_LAYER, 1)};
    bool ok = visit_keys(find->store, seen, sample_key, &sample, report) && sample.keys;
    if (ok)
        qsort(sample.keys, sample.count, sizeof *sample.keys, compare_uint64s);
    size_t count = (seen->splats - 1) / find->most + 1;
    for (size_t i = 0; ok && i < count; i++) {
        view_layer layer = {seen->camera, .first_key = i ? stack->all[i - 1].last_key + 1 : 0,
                            i + 1 < count ? sample.keys[(i + 1) * sample.count / count - 1]
                                          : UINT64_MAX};
        ok = APPEND(report, stack->all, stack->count, layer);
    }
    free(sample.keys);
    return ok && visit_keys(find->store, seen, place_key, stack, report);
}

static bool find_stack(void *context, size_t view, io_report *report)
{
    const finder *find = context;
    layer_list *stack = &find->stacks[view];
    view_layer seen = {&find->cameras->all[view], .last_key = UINT64_MAX};
    bool ok = find_seen(find, &seen, report);
    if (ok && seen.splats > find->most)
        ok = divide(find, &seen, stack, report);
    else if (ok && (ok = APPEND(report, stack->all, stack->count, seen)))
        seen.pieces = NULL;
    free(seen.pieces);
    return ok;
}

static void find_groups(const finder *find)
{
    const splat_store *store = find->store;
    for (size_t chunk = 0; chunk < store->chunk_count; chunk++) {
        splat_box *group = &find->groups[chunk / GROUP_CHUNKS];
        if (chunk % GROUP_CHUNKS == 0)
            *group = box_of_nothing;
        box_include(group, store->chunks[chunk].reach.least);
        box_include(group, store->chunks[chunk].reach.greatest);
    }
}

/* The list takes the stacks' pieces. */
static bool join_stacks(const finder *find, layer_list *layers, io_report *report)
{
    uint32_t views = find->cameras->count;
    if (!(layers->starts = report_calloc(report, (size_t)views + 1, sizeof *layers->starts)))
        return false;
    for (uint32_t view = 0; view < views; view++) {
        const layer_list *stack = &find->stacks[view];
        for (size_t i = 0; i < stack->count; i++) {
            if (!APPEND(report, layers->all, layers->count, stack->all[i]))
                return false;
            stack->all[i].pieces = NULL;
        }
        layers->starts[view + 1] = (uint32_t)layers->count;
    }
    return true;
}

bool layers_find(const splat_store *store, const camera_list *cameras, uint32_t most,
                 layer_list *layers, io_report *report)
{
    finder find = {store, cameras, most, report_calloc(report, cameras->count, sizeof(layer_list)),
                   report_calloc(report, store->chunk_count / GROUP_CHUNKS + 1, sizeof(splat_box))};
    bool ok = find.stacks && find.groups;
    if (ok)
        find_groups(&find);
    ok = ok && parallel_run(cameras->count, find_stack, &find, report) &&
         join_stacks(&find, layers, report);
    for (uint32_t view = 0; find.stacks && view < cameras->count; view++)
        layers_free(&find.stacks[view]);
    free(find.stacks);
    free(find.groups);
    return ok;
}

void layers_free(layer_list *layers)
{
    for (size_t i = 0; i < layers->count; i++)
        free(layers->all[i].pieces);
    free(layers->all);
    free(layers->starts);
}

/* ---- Reading ---- */

typedef struct column_read {
    const splat_store *store;
    const view_layer *layer;
    size_t column;
    float *values;
} column_read;

/* `spare` has room for the whole chunk's column. */
static bool read_part(const column_read *work, store_reader *from, layer_piece piece, float *spare,
                      float *to)
{
    float means[CHUNK_SPLATS][3];
    if (!store_read_column(from, piece.chunk, STORE_MEANS, means[0]) ||
        !store_read_column(from, piece.chunk, work->column, spare))
        return false;
    size_t width = store_floats[work->column];
    for (size_t row = 0, kept = 0; row < work->store->chunks[piece.chunk].count; row++) {
        uint64_t key = key_of(work->layer->camera, means[row], piece.chunk, row);
        if (kept < piece.count && compare_with_layer(&key, work->layer) == 0)
            memcpy(to + width * kept++, spare + width * row, width * sizeof *to);
    }
    return true;
}

static bool read_group(void *context, size_t index, io_report *report)
{
    const column_read *work = context;
    const view_layer *layer = work->layer;
    size_t width = store_floats[work->column], first = index * GROUP_CHUNKS;
    float *to = work->values, *spare = report_calloc(report, CHUNK_SPLATS, width * sizeof *spare);
    for (size_t i = 0; i < first; i++)
        to += layer->pieces[i].count * width;
    store_reader from = {work->store, .report = report};
    bool ok = spare != NULL;
    for (size_t i = first; ok && i < MIN(first + GROUP_CHUNKS, layer->piece_count); i++) {
        layer_piece piece = layer->pieces[i];
        ok = piece.count == work->store->chunks[piece.chunk].count
                 ? store_read_column(&from, piece.chunk, work->column, to)
                 : read_part(work, &from, piece, spare, to);
        to += piece.count * width;
    }
    store_reader_close(&from);
    free(spare);
    return ok;
}

bool layer_read_column(const splat_store *store, const view_layer *layer, size_t column,
                       float *values, io_report *report)
{
    return parallel_run((layer->piece_count - 1) / GROUP_CHUNKS + 1, read_group,
                        &(column_read){store, layer, column, values}, report);
}
