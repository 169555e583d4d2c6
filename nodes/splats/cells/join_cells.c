/* The `join-cells` node: one model from the cropped cells, without ever holding all of it. */
#include "shipped.h"
#include "splats/cells/partition.h"
#include "splats/cells/store_ply.h"
#include "splats/cells/tiles.h"
#include "splats/cells/view_columns.h"

typedef struct joiner {
    splat_writer file;
    splat_store store;
    view_columns views;
    store_ply model;
    bool has_tiles;
} joiner;

static bool is_same_frame(const scene_frame *a, const scene_frame *b)
{
    return a->unit == b->unit && a->origin[0] == b->origin[0] && a->origin[1] == b->origin[1] &&
           a->origin[2] == b->origin[2];
}

static gr_status open_joiner(gr_host *host, void *context)
{
    joiner *join = context;
    const char *store = NULL, *folder = NULL;
    uint32_t cells = 0, layer_splats = view_columns_fit(cell_budget(host));
    bool draws = true;
    join->model = (store_ply){&join->store, .writer = &join->file};
    if (!node_path(host, "store", &store) || !node_whole(host, "cells", 1, UINT32_MAX, &cells) ||
        !node_path(host, "folder", &folder) || !node_flag(host, "tiles", &join->has_tiles) ||
        !node_frame(host, &join->file.frame) || !share_read(host, &join->model.share) ||
        !node_flag(host, "draws", &draws) ||
        (gr_host_has(host, "layer_splats") &&
         !node_whole(host, "layer_splats", 1, UINT32_MAX, &layer_splats)))
        return GR_BAD_INPUT;
    io_report report = node_report(host);
    if (!store_open(&join->store, store, cells, &report))
        return node_fail(host, GR_BAD_INPUT, "store", &report);
    if (!is_same_frame(&join->store.frame, &join->file.frame))
        return gr_host_fail(host, GR_BAD_INPUT, "store",
                            "the cells were cropped in another frame, so `scene` reads the capture "
                            "with other settings than it did then");
    join->file.metadata = join->store.metadata;
    gr_status status = draws ? sight_take_cameras(host, &join->views.cameras) : GR_OK;
    if (status != GR_OK || (status = splat_io_take_viewpoint(host, &join->file.metadata)) != GR_OK)
        return status;
    join->views.store = &join->store;
    if (!view_columns_give(host, &join->views, layer_splats, &report))
        return node_fail(host, GR_FAILED, NULL, &report);
    gr_host_give_number(host, "antialiased", join->file.metadata.antialiased);
    node_give_colour(host, "background.", join->file.metadata.background);
    return GR_OK;
}

/* The model is written while the views are drawn. */
static gr_status begin_model(gr_host *host, void *context)
{
    io_report report = node_report(host);
    return store_ply_begin(&((joiner *)context)->model, &report)
               ? GR_OK
               : node_fail(host, GR_FAILED, "store", &report);
}

static gr_status finish_model(gr_host *host, void *context)
{
    joiner *join = context;
    io_report report = node_report(host);
    if (!store_ply_finish(&join->model, &report))
        return node_fail(host, GR_FAILED, "store", &report);
    return !join->has_tiles || tiles_write(host, gr_host_text(host, "folder"), &join->store,
                                           join->model.share, &join->file, &report)
               ? GR_OK
               : node_fail(host, GR_FAILED, "folder", &report);
}

static void close_joiner(void *context)
{
    joiner *join = context;
    store_ply_close(&join->model);
    view_columns_free(&join->views);
    free(join->store.chunks);
}

static const gr_field fields[] = {
    {"store", GR_FIELD_TEXT, .doc = "the folder from `crop-cells`, which gets splats.ply"},
    {"cells", GR_FIELD_CONSTANT, .doc = "their number"},
    {"tiles", GR_FIELD_CONSTANT, "also writes the model as Streamed SOG", .fallback = "false"},
    {"folder", GR_FIELD_TEXT, .doc = "this share's own, for its tiles"},
    SHARE_FIELDS("the model's rows and tiles"),
    {"draws", GR_FIELD_CONSTANT, "false gives no view any splats", .fallback = "true"},
    SIGHT_FIELDS("test"),
    {"layer_splats", GR_FIELD_CONSTANT, "about the most to give at a time; absent: by `max_vram`",
     .optional = true},
    NODE_FRAME_FIELDS,
    SPLAT_VIEWPOINT_FIELD,
    {"layers", GR_FIELD_GIVES_NUMBER, .doc = "into how many this step's view is divided by depth"},
    {"means", GR_FIELD_GIVES_ITEMS, "the centres in this iteration's layer, from the nearest on",
     .type = "float3"},
    {"log_scales", GR_FIELD_GIVES_ITEMS, "as from `read-splats`", .type = "float3"},
    {"rotations", GR_FIELD_GIVES_ITEMS, "likewise", .type = "float4"},
    {"opacity_logits", GR_FIELD_GIVES_ITEMS, "likewise", .type = "float"},
    {"sh", GR_FIELD_GIVES_ITEMS, "likewise", .type = "float4"},
    {"antialiased", GR_FIELD_GIVES_NUMBER, .doc = "whether the cells are marked as antialiased"},
    {"background.r", GR_FIELD_GIVES_NUMBER, .doc = "red of the colour that they were trained over"},
    {"background.g", GR_FIELD_GIVES_NUMBER, .doc = "its green"},
    {"background.b", GR_FIELD_GIVES_NUMBER, .doc = "its blue"},
    {0},
};

const gr_host_node join_cells_node = {
    .name = "join-cells",
    .doc = "Part of `large.yaml`: writes cropped cells as one model, and gives each view only the "
           "splats that it may see.",
    .fields = fields,
    .state_size = sizeof(joiner),
    .open = open_joiner,
    .start = begin_model,
    .finish = finish_model,
    .close = close_joiner,
};
