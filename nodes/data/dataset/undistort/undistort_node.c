/* The `undistort` node. It works on one item at a time, when that is asked for, so no more photos
 * are in memory than there are threads. */
#include "common/node_support.h"
#include "data/dataset/capture/ports.h"
#include "data/dataset/undistort/undistort.h"
#include "shipped.h"

typedef struct undistort_state {
    scene_capture capture; /* only its views' cameras and lenses */
    gr_items cameras, photos, alphas, depth_maps, stored_maps;
    double map_unit;
} undistort_state;

/* Reads an item of four-byte elements, for the caller to free also after a failure. */
static gr_status read_source(gr_host *host, const gr_items *items, uint32_t item,
                             rgba_image *source)
{
    uint32_t shape[GR_MAX_RANK] = {0};
    items->shape(items->context, item, shape);
    *source = (rgba_image){shape[1], shape[0], NULL};
    io_report report = node_report(host);
    if (!image_check_size("a view to undistort", shape[1], shape[0], &report) ||
        !image_allocate(source, &report))
        return node_fail(host, GR_BAD_INPUT, NULL, &report);
    return items->fill(host, items->context, item, source->pixels);
}

/* An empty source gives opaque white. */
static gr_status undistort_item(gr_host *host, const undistort_state *state, const gr_items *items,
                                uint32_t item, uint8_t *pixels)
{
    const capture_view *view = &state->capture.views[item];
    const rgba_image target = {view->size[0], view->size[1], pixels};
    uint32_t shape[GR_MAX_RANK] = {0};
    items->shape(items->context, item, shape);
    if (!shape[0] || !shape[1]) {
        memset(pixels, 255, (size_t)target.width * target.height * 4);
        return GR_OK;
    }
    if (distortion_is_none(&view->distortion) && shape[0] == target.height &&
        shape[1] == target.width)
        return items->fill(host, items->context, item, pixels);
    io_report report = node_report(host);
    rgba_image source;
    gr_status status = read_source(host, items, item, &source);
    if (status == GR_OK && !undistort_photo(view, &source, &target, &report))
        status = node_fail(host, GR_FAILED, NULL, &report);
    image_free(&source);
    return status;
}

static gr_status fill_image(gr_host *host, void *context, uint32_t item, void *data)
{
    const undistort_state *state = context;
    return undistort_item(host, state, &state->photos, item, data);
}

static gr_status fill_opacity(gr_host *host, void *context, uint32_t item, void *data)
{
    const undistort_state *state = context;
    const capture_view *view = &state->capture.views[item];
    io_report report = node_report(host);
    rgba_image alpha = {view->size[0], view->size[1], NULL};
    if (!image_allocate(&alpha, &report))
        return node_fail(host, GR_FAILED, NULL, &report);
    gr_status status = undistort_item(host, state, &state->alphas, item, alpha.pixels);
    size_t row_bytes = (size_t)4 * view_opacity_words(view);
    uint8_t *opacity = memset(data, 255, row_bytes * alpha.height);
    for (size_t y = 0; status == GR_OK && y < alpha.height; y++)
        for (size_t x = 0; x < alpha.width; x++)
            opacity[y * row_bytes + x] = alpha.pixels[4 * (y * alpha.width + x)];
    image_free(&alpha);
    return status;
}

static gr_status undistort_map(gr_host *host, const undistort_state *state, const gr_items *items,
                               uint32_t item, float *values, float none)
{
    const capture_view *view = &state->capture.views[item];
    rgba_image source;
    gr_status status = read_source(host, items, item, &source);
    if (status == GR_OK)
        undistort_depth(view, &(depth_map){source.width, source.height, (float *)source.pixels},
                        &(depth_map){view->size[0], view->size[1], values}, none);
    image_free(&source);
    return status;
}

static gr_status fill_depth(gr_host *host, void *context, uint32_t item, void *data)
{
    const undistort_state *state = context;
    const uint32_t *size = state->capture.views[item].size;
    float *depth = data;
    gr_status status = undistort_map(host, state, &state->depth_maps, item, depth, 0);
    for (size_t i = 0; status == GR_OK && i < (size_t)size[0] * size[1]; i++)
        depth[i] = (float)(depth[i] / state->map_unit);
    return status;
}

static gr_status fill_stored_depth(gr_host *host, void *context, uint32_t item, void *data)
{
    const undistort_state *state = context;
    return undistort_map(host, state, &state->stored_maps, item, data, NAN);
}

static void image_shape(void *context, uint32_t item, uint32_t *shape)
{
    const capture_view *view = &((const undistort_state *)context)->capture.views[item];
    shape[0] = view->size[1];
    shape[1] = view->size[0];
}

static void opacity_shape(void *context, uint32_t item, uint32_t *shape)
{
    image_shape(context, item, shape);
    shape[1] = view_opacity_words(&((const undistort_state *)context)->capture.views[item]);
}

static uint32_t select_view(void *context, gr_clock clock)
{
    const gr_items *cameras = &((const undistort_state *)context)->cameras;
    return cameras->select(cameras->context, clock);
}

static gr_status open_undistort(gr_host *host, void *context)
{
    undistort_state *state = context;
    const struct {
        const char *from, *to, *type;
        gr_items *source;
        gr_status (*fill)(gr_host *host, void *context, uint32_t item, void *data);
    } maps[] = {
        {"views.photo", "image", "Rgba8", &state->photos, fill_image},
        {"views.photo_alpha", "opacity", "uint", &state->alphas, fill_opacity},
        {"views.depth_map", "depth", "float", &state->depth_maps, fill_depth},
        {"views.stored_map", "stored_depth", "float", &state->stored_maps, fill_stored_depth},
    };
    state->map_unit = node_number_or(host, "views.map_unit", 1);
    gr_status status = ports_read_cameras(host, &state->capture, &state->cameras);
    gr_items lenses = {0};
    if (status == GR_OK)
        status = ports_take(host, "views.lens", &state->capture, 1, &lenses);
    for (uint32_t i = 0; status == GR_OK && i < lenses.count; i++)
        if (optics_is_pinhole(&state->capture.views[i].optics))
            status = node_read_single(host, "views.lens", &lenses, i,
                                      &state->capture.views[i].distortion,
                                      sizeof state->capture.views[i].distortion);
    for (size_t i = 0; status == GR_OK && i < COUNT_OF(maps); i++) {
        const gr_items *source = maps[i].source;
        status = ports_take(host, maps[i].from, &state->capture, 2, maps[i].source);
        if (status == GR_OK && source->fill)
            gr_host_give_items(host, maps[i].to,
                               &(gr_items){maps[i].type, 4, 2, source->count, state,
                                           source == &state->alphas ? opacity_shape : image_shape,
                                           maps[i].fill, select_view, source->streamed});
    }
    bool revised = node_number_or(host, "views.revised", 0) != 0;
    gr_host_revise_items(host, "image", 1, revised);
    gr_host_revise_items(host, "opacity", 1, revised);
    return status;
}

static void close_undistort(void *context)
{
    capture_free(&((undistort_state *)context)->capture);
}

static const gr_field fields[] = {
    PORTS_CAMERA_FIELDS,
    {"views.lens", GR_FIELD_ITEMS, "their distortion; absent: none", .optional = true,
     .type = "Lens", .element_size = sizeof(lens_distortion)},
    {"views.photo", GR_FIELD_ITEMS, "their photos, of any size", .optional = true, .type = "Rgba8",
     .element_size = 4},
    {"views.photo_alpha", GR_FIELD_ITEMS, "their own alpha, in red; empty: opaque",
     .optional = true, .type = "Rgba8", .element_size = 4},
    {"views.depth_map", GR_FIELD_ITEMS, "their camera z, 0 for no reading; may be empty",
     .optional = true, .type = "float", .element_size = 4},
    {"views.stored_map", GR_FIELD_ITEMS, "their depth maps' values as stored; may be empty",
     .optional = true, .type = "float", .element_size = 4},
    {"views.map_unit", GR_FIELD_CONSTANT, "one normalised unit in `depth_map`; absent: 1",
     .optional = true},
    {"image", GR_FIELD_GIVES_ITEMS, "the photo at the camera's size, masked where it shows nothing",
     .type = "Rgba8"},
    {"opacity", GR_FIELD_GIVES_ITEMS, "its own alpha, four pixels to a word", .type = "uint"},
    {"depth", GR_FIELD_GIVES_ITEMS, "normalised camera z, 0 for no reading", .type = "float"},
    {"stored_depth", GR_FIELD_GIVES_ITEMS, "the stored values, NaN for none", .type = "float"},
    {0},
};

const gr_host_node undistort_node = {
    .name = "undistort",
    .doc = "Resamples views' photos and depth maps to what their pinhole cameras would have seen. "
           "A view with optics is left as it is.",
    .fields = fields,
    .state_size = sizeof(undistort_state),
    .open = open_undistort,
    .close = close_undistort,
};
