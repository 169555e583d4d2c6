/* The `start-points` node. */
#include "common/node_support.h"
#include "data/dataset/capture/ports.h"
#include "data/dataset/start/start.h"
#include "shipped.h"

enum { MAX_START_POINTS = 100000000 };

typedef struct start_state {
    scene_capture capture; /* only its views' cameras, and its frame */
    size_t *views, *depth_views;
    start_cloud cloud;
} start_state;

typedef struct view_sources {
    gr_host *host;
    gr_items images, depths;
    _Atomic gr_status status; /* of a fill that failed, and so has told why */
} view_sources;

static bool read_item(view_sources *sources, const gr_items *items, size_t view, void *pixels)
{
    gr_status status = items->fill(sources->host, items->context, (uint32_t)view, pixels);
    if (status != GR_OK)
        sources->status = status;
    return status == GR_OK;
}

static bool read_image(void *sources, size_t view, void *pixels, io_report *report)
{
    (void)report;
    return read_item(sources, &((view_sources *)sources)->images, view, pixels);
}

static bool read_depth(void *sources, size_t view, void *pixels, io_report *report)
{
    (void)report;
    return read_item(sources, &((view_sources *)sources)->depths, view, pixels);
}

static gr_status take_pictures(gr_host *host, const char *field, const scene_capture *capture,
                               gr_items *items)
{
    gr_status status = ports_take(host, field, capture, 2, items);
    for (uint32_t item = 0; status == GR_OK && item < items->count; item++) {
        uint32_t shape[GR_MAX_RANK] = {0};
        items->shape(items->context, item, shape);
        if (shape[0] != capture->views[item].size[1] || shape[1] != capture->views[item].size[0])
            return gr_host_fail(host, GR_BAD_INPUT, field, "%s %u does not have its camera's size",
                                field, item);
    }
    return status;
}

static gr_status list_views(gr_host *host, start_state *state, bool any_depth, start_params *params)
{
    io_report report = node_report(host);
    size_t count = state->capture.view_count;
    params->views = state->views = report_calloc(&report, count, sizeof(size_t));
    params->depth_views = state->depth_views = report_calloc(&report, count, sizeof(size_t));
    if (!state->views || !state->depth_views)
        return node_fail(host, GR_FAILED, NULL, &report);
    gr_items flags;
    gr_status status = ports_take(host, "views.has_distances", &state->capture, 1, &flags);
    for (uint32_t view = 0; status == GR_OK && view < count; view++) {
        uint32_t has_depth = 1;
        if (flags.fill)
            status = node_read_single(host, "views.has_distances", &flags, view, &has_depth,
                                      sizeof has_depth);
        state->views[params->view_count++] = view;
        if (any_depth && has_depth)
            state->depth_views[params->depth_view_count++] = view;
    }
    return status;
}

static gr_status make_points(gr_host *host, start_state *state, start_params params)
{
    view_sources sources = {.host = host};
    gr_items cameras;
    gr_status status = ports_read_cameras(host, &state->capture, &cameras);
    if (status == GR_OK)
        status = take_pictures(host, "image", &state->capture, &sources.images);
    if (status == GR_OK)
        status = take_pictures(host, "depth", &state->capture, &sources.depths);
    if (status == GR_OK)
        status = list_views(host, state, sources.depths.fill != NULL, &params);
    if (status != GR_OK)
        return status;
    state->capture.first_revision = node_number_or(host, "views.first_revision", 0) != 0;
    params.read_image = sources.images.fill ? read_image : NULL;
    params.read_depth = read_depth;
    params.context = &sources;

    io_report report = node_report(host);
    start_cloud *cloud = &state->cloud;
    if (!start_make(&state->capture, &params, cloud, &report))
        return sources.status != GR_OK ? sources.status
                                       : node_fail(host, GR_BAD_INPUT, "start", &report);
    /* A graph without photos does not train. */
    if (params.read_image && params.kind == START_AUTO && cloud->count)
        gr_host_say(host, GR_NOTE,
                    "the capture has no 3D points to use, so training starts from %zu %s",
                    cloud->count,
                    cloud->kind == START_DEPTH    ? "pixels of its depth maps"
                    : cloud->kind == START_STEREO ? "that match between its photos"
                                                  : "random ones");
    gr_host_give_array(
        host, "points",
        &(gr_array){"Point", sizeof(splat_point), 1, {(uint32_t)cloud->count}, cloud->points});
    gr_host_revise_items(host, "points", 1, node_number_or(host, "views.revised", 0) != 0);
    return GR_OK;
}

static gr_status open_start(gr_host *host, void *context)
{
    start_state *state = context;
    start_params params = {0};
    unsigned kind = START_AUTO;
    /* Not short-circuited, so that every wrong setting is reported. */
    bool ok = node_choice(host, "start", START_KIND_NAMES, &kind);
    ok &= node_whole(host, "start_points", 1, MAX_START_POINTS, &params.count);
    ok &= node_whole(host, "seed", 0, UINT32_MAX, &params.seed);
    if (!ok || !node_frame(host, &state->capture.frame))
        return GR_BAD_INPUT;
    params.kind = kind;

    gr_items points;
    gr_status status = gr_host_take_items(host, "model_points", &points);
    if (status == GR_OK && !points.fill && (kind == START_AUTO || kind == START_POINTS))
        status = gr_host_take_items(host, "views.points", &points);
    if (status != GR_OK)
        return status;
    if (!points.fill && kind == START_POINTS)
        return gr_host_fail(
            host, GR_BAD_INPUT, "start",
            "the capture has no 3D points to start from; set start to auto, depth or random");
    if (!points.fill)
        return make_points(host, state, params);
    gr_host_give_items(host, "points", &points);
    gr_host_revise_items(host, "points", 1, 0);
    return GR_OK;
}

static void close_start(void *context)
{
    start_state *state = context;
    capture_free(&state->capture);
    free(state->views);
    free(state->depth_views);
    free(state->cloud.points);
}

static const gr_field fields[] = {
    {"start", GR_FIELD_TEXT, "points, depth, stereo, random, or auto for the first there is",
     .fallback = "auto"},
    {"start_points", GR_FIELD_CONSTANT,
     "how many points to make from depth or at random, or pixels to try for stereo",
     .fallback = "100000"},
    {"seed", GR_FIELD_CONSTANT, "decides the points that are made", .fallback = "seed"},
    PORTS_CAMERA_FIELDS,
    {"views.points", GR_FIELD_ITEMS, "the capture's own points", .optional = true, .type = "Point",
     .element_size = sizeof(splat_point)},
    {"views.has_distances", GR_FIELD_ITEMS, "whether a view's `depth` may be used; absent: all",
     .optional = true, .type = "uint", .element_size = 4},
    {"views.first_revision", GR_FIELD_CONSTANT, "true: match as graphrun 0.1.0 did",
     .optional = true},
    {"image", GR_FIELD_ITEMS, "the views' undistorted photos", .optional = true, .type = "Rgba8",
     .element_size = 4},
    {"depth", GR_FIELD_ITEMS, "their normalised camera z", .optional = true, .type = "float",
     .element_size = 4},
    {"model_points", GR_FIELD_ITEMS, "points that are taken whatever `start` says",
     .optional = true, .type = "Point", .element_size = sizeof(splat_point)},
    NODE_FRAME_FIELDS,
    {"points", GR_FIELD_GIVES_ITEMS, "the points to start from", .type = "Point"},
    {0},
};

const gr_host_node start_points_node = {
    .name = "start-points",
    .doc = "Chooses the points that the first splats are made from: a capture's own, or new ones.",
    .fields = fields,
    .state_size = sizeof(start_state),
    .open = open_start,
    .close = close_start,
};
