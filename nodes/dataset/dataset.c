/* The `dataset` node: a capture's views, split into training and test, and its points. */
#include "dataset/capture.h"
#include "dataset/observations.h"
#include "dataset/shuffle.h"
#include "dataset/start.h"
#include "node_support.h"
#include "shipped.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_DOWNSCALE = 1024, MAX_START_POINTS = 100000000 };

typedef struct view_split {
    const scene_capture *capture;
    size_t *views; /* indices into the capture */
    uint32_t count;
    uint32_t seed;
    bool streamed;
    uint32_t (*select)(void *context, gr_clock clock);
} view_split;

typedef struct dataset_state {
    scene_capture capture;
    view_split train, test;
    start_cloud start;
    char *photo_folder;
} dataset_state;

static const capture_view *view_of(const view_split *split, uint32_t item)
{
    return &split->capture->views[split->views[item]];
}

static void camera_shape(void *context, uint32_t item, uint32_t *shape)
{
    (void)context;
    (void)item;
    shape[0] = 1;
}

static void image_shape(void *context, uint32_t item, uint32_t *shape)
{
    shape[0] = view_of(context, item)->size[1];
    shape[1] = view_of(context, item)->size[0];
}

static void name_shape(void *context, uint32_t item, uint32_t *shape)
{
    shape[0] = (uint32_t)strlen(view_of(context, item)->name) + 1;
}

static void observations_shape(void *context, uint32_t item, uint32_t *shape)
{
    shape[0] = (uint32_t)view_of(context, item)->seen_count;
}

static gr_status fill_camera(gr_host *host, void *context, uint32_t item, void *data)
{
    (void)host;
    const view_split *split = context;
    splat_camera camera = capture_camera(split->capture, split->views[item]);
    memcpy(data, &camera, sizeof camera);
    return GR_OK;
}

static gr_status fill_image(gr_host *host, void *context, uint32_t item, void *data)
{
    const view_split *split = context;
    io_report report = node_report(host);
    if (!capture_image(split->capture, split->views[item], data, &report))
        return node_fail(host, GR_BAD_INPUT, "path", &report);
    return GR_OK;
}

static gr_status fill_depth(gr_host *host, void *context, uint32_t item, void *data)
{
    const view_split *split = context;
    io_report report = node_report(host);
    if (!capture_depth(split->capture, split->views[item], data, &report))
        return node_fail(host, GR_BAD_INPUT, NULL, &report);
    return GR_OK;
}

static gr_status fill_stored_depth(gr_host *host, void *context, uint32_t item, void *data)
{
    const view_split *split = context;
    io_report report = node_report(host);
    if (!capture_stored_depth(split->capture, split->views[item], data, &report))
        return node_fail(host, GR_BAD_INPUT, NULL, &report);
    return GR_OK;
}

static gr_status fill_observations(gr_host *host, void *context, uint32_t item, void *data)
{
    (void)host;
    const view_split *split = context;
    observations_fill(split->capture, split->views[item], data);
    return GR_OK;
}

static gr_status fill_name(gr_host *host, void *context, uint32_t item, void *data)
{
    (void)host;
    const char *name = view_of(context, item)->name;
    memcpy(data, name, strlen(name) + 1);
    return GR_OK;
}

static uint32_t select_shuffled(void *context, gr_clock clock)
{
    const view_split *split = context;
    return shuffle_pick(split->seed, split->count, clock.step, clock.iteration);
}

static uint32_t select_in_order(void *context, gr_clock clock)
{
    const view_split *split = context;
    return split->count ? clock.iteration % split->count : 0;
}

static double index_now(void *context, gr_clock clock)
{
    const view_split *split = context;
    return split->select(context, clock);
}

static double width_now(void *context, gr_clock clock)
{
    const view_split *split = context;
    return view_of(split, split->select(context, clock))->size[0];
}

static double height_now(void *context, gr_clock clock)
{
    const view_split *split = context;
    return view_of(split, split->select(context, clock))->size[1];
}

static void give_size(gr_host *host, const char *field, view_split *split, int axis)
{
    gr_varying size = {UINT32_MAX, 0, split, axis == 0 ? width_now : height_now};
    for (uint32_t item = 0; item < split->count; item++) {
        size.least = fmin(size.least, view_of(split, item)->size[axis]);
        size.greatest = fmax(size.greatest, view_of(split, item)->size[axis]);
    }
    gr_host_give_varying(host, field, &size);
}

static bool has_depth(const scene_capture *capture)
{
    for (size_t i = 0; i < capture->view_count; i++)
        if (capture_has_depth(capture, i))
            return true;
    return false;
}

static void give_views(gr_host *host, view_split *split, bool test, const capture_params *params)
{
    const struct {
        const char *field;
        bool present;
        gr_items items;
    } kinds[] = {
        {"camera",
         true,
         {"Camera", sizeof(splat_camera), 1, .shape = camera_shape, .fill = fill_camera}},
        {"image",
         !params->photos_optional,
         {"Rgba8", 4, 2, .shape = image_shape, .fill = fill_image}},
        {"depth",
         has_depth(split->capture),
         {"float", 4, 2, .shape = image_shape, .fill = fill_depth}},
        {"stored_depth",
         has_depth(split->capture),
         {"float", 4, 2, .shape = image_shape, .fill = fill_stored_depth}},
        {"observations",
         params->observe,
         {"Observation", sizeof(splat_observation), 1, .shape = observations_shape,
          .fill = fill_observations}},
        {"name", true, {"char", 1, 1, .shape = name_shape, .fill = fill_name}},
    };
    split->select = test ? select_in_order : select_shuffled;
    gr_host_give_varying(host, test ? "test.index" : "index",
                         &(gr_varying){0, split->count ? split->count - 1 : 0, split, index_now});
    give_size(host, test ? "test.width" : "width", split, 0);
    give_size(host, test ? "test.height" : "height", split, 1);
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++) {
        char field[32];
        snprintf(field, sizeof field, "%s%s", test ? "test." : "", kinds[i].field);
        gr_items items = kinds[i].items;
        items.count = split->count;
        items.context = split;
        items.select = split->select;
        items.streamed = split->streamed && items.shape == image_shape;
        if (kinds[i].present)
            gr_host_give_items(host, field, &items);
    }
}

static void give_all(gr_host *host, dataset_state *state, const capture_params *params)
{
    const scene_capture *capture = &state->capture;
    give_views(host, &state->train, false, params);
    give_views(host, &state->test, true, params);
    gr_host_give_array(
        host, "points",
        &(gr_array){
            "Point", sizeof(splat_point), 1, {(uint32_t)state->start.count}, state->start.points});

    double image_bytes = 0;
    for (uint32_t i = 0; i < state->train.count && !state->train.streamed; i++)
        image_bytes +=
            4.0 * view_of(&state->train, i)->size[0] * view_of(&state->train, i)->size[1];
    gr_host_give_number(host, "views", state->train.count);
    gr_host_give_number(host, "test.views", state->test.count);
    gr_host_give_number(host, "has_depth", has_depth(capture));
    gr_host_give_number(host, "scale", capture->scale);
    gr_host_give_number(host, "image_bytes", image_bytes);
    gr_host_give_number(host, "frame.x", capture->frame.origin[0]);
    gr_host_give_number(host, "frame.y", capture->frame.origin[1]);
    gr_host_give_number(host, "frame.z", capture->frame.origin[2]);
    gr_host_give_number(host, "frame.unit", capture->frame.unit);
    gr_host_give_text(host, "label", capture->label);
    gr_host_give_text(host, "photo_folder", state->photo_folder);
}

static bool split_views(dataset_state *state, uint32_t test_every, io_report *report)
{
    const scene_capture *capture = &state->capture;
    state->train.capture = state->test.capture = capture;
    state->train.views = report_calloc(report, capture->view_count, sizeof(size_t));
    state->test.views = report_calloc(report, capture->view_count, sizeof(size_t));
    if (!state->train.views || !state->test.views)
        return false;
    for (size_t i = 0; i < capture->view_count; i++) {
        view_split *split = test_every && i % test_every == 0 ? &state->test : &state->train;
        split->views[split->count++] = i;
    }
    return true;
}

static bool read_start(gr_host *host, start_kind *kind)
{
    static const char *const names[] = {[START_AUTO] = "auto",
                                        [START_POINTS] = "points",
                                        [START_DEPTH] = "depth",
                                        [START_RANDOM] = "random"};
    const char *name = gr_host_text(host, "start");
    for (*kind = START_AUTO; *kind <= START_RANDOM; ++*kind)
        if (!name || strcmp(name, names[*kind]) == 0)
            return true;
    gr_host_fail(host, GR_BAD_INPUT, "start",
                 "start must be auto, points, depth or random, not '%s'", name);
    return false;
}

static bool read_depth_unit(gr_host *host, double *unit)
{
    if (!gr_host_has(host, "depth_unit"))
        return true;
    *unit = gr_host_number(host, "depth_unit");
    if (*unit > 0 && isfinite(*unit))
        return true;
    gr_host_fail(host, GR_BAD_INPUT, "depth_unit",
                 "depth_unit must be positive and finite, not %.10g", *unit);
    return false;
}

static gr_status make_start(gr_host *host, dataset_state *state, start_params params, bool photos)
{
    params.seed = state->train.seed;
    params.views = state->train.views;
    params.view_count = state->train.count;
    io_report report = node_report(host);
    start_cloud *cloud = &state->start;
    if (!start_make(&state->capture, &params, cloud, &report))
        return node_fail(host, GR_BAD_INPUT, "start", &report);
    /* A graph without photos does not train. */
    if (photos && params.kind == START_AUTO && cloud->kind != START_POINTS && cloud->count)
        gr_host_say(host, GR_NOTE, "the capture has no 3D points, so training starts from %zu %s",
                    cloud->count,
                    cloud->kind == START_DEPTH ? "pixels of its depth maps" : "random ones");
    return GR_OK;
}

static gr_status open_dataset(gr_host *host, void *context)
{
    dataset_state *state = context;
    capture_params params = {0};
    start_params start = {0};
    uint32_t test_every = 0;
    bool photos = true;
    /* Not short-circuited, so that every wrong setting is reported. */
    bool ok = node_path(host, "path", &params.folder);
    ok &= node_path(host, "masks", &params.masks);
    ok &= node_path(host, "depth_folder", &params.depth_folder);
    ok &= read_depth_unit(host, &params.depth_unit);
    ok &= read_start(host, &start.kind);
    ok &= node_whole(host, "start_points", 1, MAX_START_POINTS, &start.count);
    ok &= node_whole(host, "downscale", 1, MAX_DOWNSCALE, &params.downscale);
    ok &= node_whole(host, "test_every", 0, UINT32_MAX, &test_every);
    ok &= node_whole(host, "seed", 0, UINT32_MAX, &state->train.seed);
    ok &= node_flag(host, "photos", &photos);
    ok &= node_flag(host, "stream", &state->train.streamed);
    state->test.streamed = true;
    ok &= node_flag(host, "observe", &params.observe);
    if (!ok)
        return GR_BAD_INPUT;
    params.photos_optional = !photos;

    io_report report = node_report(host);
    if (!capture_load(&params, &state->capture, &report) ||
        !split_views(state, test_every, &report) ||
        !(state->photo_folder = capture_photo_folder(&state->capture, &report)))
        return node_fail(host, GR_BAD_INPUT, params.folder ? "path" : NULL, &report);
    gr_status status = make_start(host, state, start, photos);
    if (status == GR_OK)
        give_all(host, state, &params);
    return status;
}

static void close_dataset(void *context)
{
    dataset_state *state = context;
    capture_free(&state->capture);
    free(state->train.views);
    free(state->test.views);
    free(state->start.points);
    free(state->photo_folder);
}

static const gr_field fields[] = {
    {"path", GR_FIELD_TEXT,
     "a folder with a COLMAP model or transforms.json, or a .json file; absent: the sample",
     .optional = true},
    {"masks", GR_FIELD_TEXT, "a folder of masks, inside `path` or as given; non-zero means keep",
     .optional = true},
    {"depth_folder", GR_FIELD_TEXT, "a folder of depth maps, inside `path` or as given",
     .optional = true},
    {"depth_unit", GR_FIELD_CONSTANT,
     "the length of a stored 1; absent: the capture's own, else 0.001 for PNG and 1 for .npy",
     .optional = true},
    {"start", GR_FIELD_TEXT,
     "what `points` holds: points, depth, random, or auto for the first there is",
     .fallback = "auto"},
    {"start_points", GR_FIELD_CONSTANT, "how many points to make from depth or at random",
     .fallback = "100000"},
    {"downscale", GR_FIELD_CONSTANT, "divides the photos' width and height", .fallback = "1"},
    {"test_every", GR_FIELD_CONSTANT, "every Nth view by name is a test view; 0: none",
     .fallback = "8"},
    {"seed", GR_FIELD_CONSTANT, "decides the order of the training views, and the points made",
     .fallback = "seed"},
    {"photos", GR_FIELD_CONSTANT, "false: give no images, and let photos be missing",
     .fallback = "true"},
    {"stream", GR_FIELD_CONSTANT,
     "keep training photos and depth maps in the host's memory, as the test views' are",
     .fallback = "false"},
    {"observe", GR_FIELD_CONSTANT, "true: give `observations`, from a COLMAP model's tracks",
     .fallback = "false"},
    {"camera", GR_FIELD_GIVES_ITEMS, "the camera of this step's training view", .type = "Camera"},
    {"image", GR_FIELD_GIVES_ITEMS, "its photo, with the mask in alpha", .type = "Rgba8"},
    {"depth", GR_FIELD_GIVES_ITEMS, "its camera z, 0 for no reading; absent without `has_depth`",
     .type = "float"},
    {"stored_depth", GR_FIELD_GIVES_ITEMS,
     "its depth map's values as stored, NaN for none; absent without `has_depth`", .type = "float"},
    {"observations", GR_FIELD_GIVES_ITEMS, "the points that it sees; absent without `observe`",
     .type = "Observation"},
    {"name", GR_FIELD_GIVES_ITEMS, "its photo's relative path, ended by NUL", .type = "char"},
    {"index", GR_FIELD_GIVES_NUMBER, .doc = "its number among the training views, from 0"},
    {"width", GR_FIELD_GIVES_NUMBER, .doc = "its width in pixels"},
    {"height", GR_FIELD_GIVES_NUMBER, .doc = "its height in pixels"},
    {"test.camera", GR_FIELD_GIVES_ITEMS, "the camera of this iteration's test view",
     .type = "Camera"},
    {"test.image", GR_FIELD_GIVES_ITEMS, "its photo, with the mask in alpha", .type = "Rgba8"},
    {"test.depth", GR_FIELD_GIVES_ITEMS,
     "its camera z, 0 for no reading; absent without `has_depth`", .type = "float"},
    {"test.stored_depth", GR_FIELD_GIVES_ITEMS,
     "its depth map's values as stored, NaN for none; absent without `has_depth`", .type = "float"},
    {"test.observations", GR_FIELD_GIVES_ITEMS, "the points that it sees; absent without `observe`",
     .type = "Observation"},
    {"test.name", GR_FIELD_GIVES_ITEMS, "its photo's relative path, ended by NUL", .type = "char"},
    {"test.index", GR_FIELD_GIVES_NUMBER, .doc = "its number among the test views, from 0"},
    {"test.width", GR_FIELD_GIVES_NUMBER, .doc = "its width in pixels"},
    {"test.height", GR_FIELD_GIVES_NUMBER, .doc = "its height in pixels"},
    {"points", GR_FIELD_GIVES_ITEMS, "the points to start from, as `start` chooses",
     .type = "Point"},
    {"views", GR_FIELD_GIVES_NUMBER, .doc = "the number of training views"},
    {"test.views", GR_FIELD_GIVES_NUMBER, .doc = "the number of test views"},
    {"has_depth", GR_FIELD_GIVES_NUMBER, .doc = "whether any view has a depth map"},
    {"scale", GR_FIELD_GIVES_NUMBER, .doc = "the scene's extent in normalised units"},
    {"image_bytes", GR_FIELD_GIVES_NUMBER, .doc = "the size of the photos that stay on the device"},
    {"frame.x", GR_FIELD_GIVES_NUMBER, .doc = "x of the normalised origin, in the data set"},
    {"frame.y", GR_FIELD_GIVES_NUMBER, .doc = "y of the normalised origin"},
    {"frame.z", GR_FIELD_GIVES_NUMBER, .doc = "z of the normalised origin"},
    {"frame.unit", GR_FIELD_GIVES_NUMBER, .doc = "one normalised unit, in the data set's units"},
    {"label", GR_FIELD_GIVES_TEXT, .doc = "the folder's base name, or \"sample\""},
    {"photo_folder", GR_FIELD_GIVES_TEXT,
     .doc = "the absolute folder that the views' names start from; \".\" without photos"},
    {0},
};

const gr_host_node dataset_node = {
    .name = "dataset",
    .doc = "Cameras, photos, depth and points of a capture, in normalised units.",
    .fields = fields,
    .state_size = sizeof(dataset_state),
    .open = open_dataset,
    .close = close_dataset,
};
