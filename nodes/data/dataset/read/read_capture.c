/* The `read-capture` node: a capture's views, split into training and test, and its points. */
#include "data/dataset/capture/lenses.h"
#include "data/dataset/pixels/depth.h"
#include "data/dataset/read/exposure.h"
#include "data/dataset/read/first_view.h"
#include "data/dataset/read/load.h"
#include "data/dataset/read/model_check.h"
#include "data/dataset/read/point_colours.h"
#include "data/dataset/read/summary.h"
#include "data/dataset/read/view_items.h"
#include "data/dataset/sources/mask_files.h"
#include "io/splat_io.h"
#include "shipped.h"

enum { MAX_DOWNSCALE = 1024, MAX_REUSE = 1024 };

static const double GIBIBYTE = 1 << 30;

/* Revision 1 may choose another frame, in which the splats of an earlier run would be misplaced. */
enum { CAMERA_REVISION = 1 };

typedef struct reader_state {
    scene_capture capture;
    view_split train, test;
    checked_model model;
    splat_point *points;
    scene_viewing viewpoint;
    char *photo_folder;
} reader_state;

/* A folder inside the capture's goes with it. Any other is relative to the working folder. */
static bool read_sidecar_path(gr_host *host, const char *field, const char *capture,
                              const char **path)
{
    const char *name = gr_host_text(host, field);
    char joined[PATH_MAX];
    const char *inside = capture && name && *path_in(joined, capture, name) ? joined : NULL;
    bool outside =
        inside && !gr_folder_exists(inside) && !gr_file_is_regular(inside) && !mask_is_off(name);
    gr_host_will_use(host, outside ? NULL : inside, GR_READS_PATH);
    return (outside ? node_input_path : node_path)(host, field, path);
}

/* The saved graph names the capture that was made, so that it needs neither the video nor COLMAP.
 * The masks have gone into that, if there were photos to go with. */
static bool read_posed_paths(gr_host *host, capture_params *params)
{
    char path[PATH_MAX];
    params->folder = gr_host_text(host, "posed.capture");
    gr_host_will_use(host, gr_host_text(host, "path"), GR_READS_PATH);
    gr_host_restate(host, "path", gr_path_resolve(params->folder, path) ? path : params->folder);
    if (!gr_folder_exists(path_in(path, params->folder, "masks")) ||
        mask_is_off(gr_host_text(host, "masks")))
        return read_sidecar_path(host, "masks", params->folder, &params->masks);
    gr_host_restate(host, "masks", NULL);
    return true;
}

static bool read_choices(gr_host *host, capture_params *params, start_kind *start)
{
    unsigned kind = START_AUTO, ignore = 0, orientation = ORIENTATION_AUTO, cropped = 0;
    bool ok = node_choice(host, "start", START_KIND_NAMES, &kind);
    ok &= node_choice(host, "alpha", (const char *[]){"transparent", "ignore", NULL}, &ignore);
    ok &= node_choice(host, "orientation", (const char *[]){"auto", "stored", "exif", NULL},
                      &orientation);
    ok &= node_choice(host, "reshaped", (const char *[]){"stretched", "cropped", NULL}, &cropped);
    *start = kind;
    params->keep_points = kind == START_POINTS;
    params->ignore_alpha = ignore;
    params->orientation = orientation;
    if (gr_host_has(host, "reshaped"))
        params->reshaped = cropped ? RESHAPED_CROPPED : RESHAPED_STRETCHED;
    return ok;
}

/* Not short-circuited, so that every wrong setting is reported. */
static bool read_settings(gr_host *host, capture_params *params, view_split *train,
                          start_kind *start)
{
    bool photos = true;
    bool ok = true;
    if (gr_host_has(host, "posed.capture")) {
        ok &= read_posed_paths(host, params);
    } else {
        ok &= node_input_path(host, "path", &params->folder);
        ok &= read_sidecar_path(host, "masks", params->folder, &params->masks);
    }
    ok &= read_sidecar_path(host, "depth_folder", params->folder, &params->depth_folder);
    ok &=
        !gr_host_has(host, "depth_unit") || node_positive(host, "depth_unit", &params->depth_unit);
    ok &= read_choices(host, params, start);
    ok &= node_whole(host, "downscale", 1, MAX_DOWNSCALE, &params->downscale);
    ok &= node_whole(host, "max_size", 0, UINT32_MAX, &params->max_size);
    ok &= node_whole(host, "seed", 0, UINT32_MAX, &train->seed);
    ok &= node_flag(host, "photos", &photos);
    ok &= node_flag(host, "stream", &train->streamed);
    ok &= node_flag(host, "observe", &params->observe);
    ok &= node_flag(host, "keep_strays", &params->keep_strays);
    ok &= node_flag(host, "undistorted", &params->undistorted);
    ok &= lenses_read_setting(host, params);
    ok &= node_flag(host, "trust_poses", &params->trust_poses);
    params->poses = gr_host_text(host, "poses");
    params->first_revision = gr_host_resumed_revision(host, "camera", CAMERA_REVISION) == 0;
    params->photos_optional = !photos;
    return ok;
}

static gr_status give_points(gr_host *host, const char *field, reader_state *state,
                             const scene_capture *capture, bool recolour)
{
    io_report report = node_report(host);
    state->points = point_colours_export(capture, recolour ? state->train.views : NULL,
                                         state->train.count, &report);
    if (!state->points)
        return node_fail(host, GR_BAD_INPUT, "path", &report);
    gr_host_give_array(
        host, field,
        &(gr_array){
            "Point", sizeof(splat_point), 1, {(uint32_t)capture->point_count}, state->points});
    return GR_OK;
}

/* Colouring points takes photos to be decoded, which is spared where they are not the start. */
static gr_status give_own_points(gr_host *host, reader_state *state, start_kind start, bool photos)
{
    const scene_capture *capture = &state->capture;
    io_report report = node_report(host);
    if (start == START_DEPTH && capture->depth_fault && !depth_refuse(capture, &report))
        return node_fail(host, GR_BAD_INPUT, "start", &report);
    if (!capture->point_count || (capture->points_are_unseen && start != START_POINTS))
        return GR_OK;
    return give_points(host, "points", state, capture,
                       photos && (start == START_AUTO || start == START_POINTS));
}

/* A point cloud takes the place of the capture's points. Splats do so only where it has none, which
 * spares the search for a start that nothing needs. */
static gr_status check_model(gr_host *host, reader_state *state, start_kind start, bool photos)
{
    const char *path = NULL;
    bool trusted = false;
    splat_read_options options = {0};
    if (!node_input_path(host, "model", &path) || !node_flag(host, "trust_model", &trusted) ||
        !splat_io_on_ply_axes(host, "spz_axes", &options.spz_on_ply_axes))
        return GR_BAD_INPUT;
    io_report report = node_report(host);
    checked_model *model = &state->model;
    gr_status status = GR_OK;
    model_use use = trusted ? MODEL_TRUSTED : photos ? MODEL_TRAINED : MODEL_RENDERED;
    if (!model_check(path, &options, use, &state->capture, model, &report))
        status = node_fail(host, GR_BAD_INPUT, "model", &report);
    else if (model->is_cloud || !state->capture.point_count)
        status =
            give_points(host, "model_points", state, &model->capture, photos && model->is_cloud);
    else
        status = give_own_points(host, state, start, photos);
    free(model->capture.points);
    model->capture.points = NULL;
    return status;
}

static bool fit_memory(gr_host *host, view_split *train, view_split *test)
{
    double gibibytes = INFINITY;
    uint32_t reuse = 0;
    if (!node_whole(host, "reuse", 1, MAX_REUSE, &reuse) ||
        (gr_host_has(host, "photo_memory") && !node_positive(host, "photo_memory", &gibibytes)))
        return false;
    split_fit_memory(train, gibibytes * GIBIBYTE, reuse);
    split_fit_memory(test, gibibytes * GIBIBYTE / 4, reuse);
    if (train->window)
        gr_host_say(host, GR_NOTE,
                    "the %u training photos take %.3g GiB, so they are streamed from the disk, and "
                    "the steps draw on %u at a time; scene.photo_memory=null keeps them all",
                    train->count, split_image_bytes(train) / GIBIBYTE, train->window);
    return true;
}

static void give_views(gr_host *host, reader_state *state, const capture_params *params)
{
    const scene_capture *capture = &state->capture;
    state->test.streamed = true;
    view_items_give(host, &state->train, params);
    view_items_give(host, &state->test, params);
    gr_host_revise_items(host, "camera", params->first_revision ? 0 : CAMERA_REVISION, 0);
    gr_host_give_number(host, "first_revision", params->first_revision);
    gr_host_give_number(host, "scale", capture->scale);
    gr_host_give_number(host, "image_bytes",
                        state->train.streamed ? 0 : split_kept_bytes(&state->train));
    gr_host_give_number(host, "window",
                        state->train.window ? state->train.window : state->train.count);
    gr_host_give_number(host, "frame.x", capture->frame.origin[0]);
    gr_host_give_number(host, "frame.y", capture->frame.origin[1]);
    gr_host_give_number(host, "frame.z", capture->frame.origin[2]);
    gr_host_give_number(host, "frame.unit", capture->frame.unit);
    gr_host_give_array(
        host, "viewpoint",
        &(gr_array){"Viewpoint", sizeof state->viewpoint, 1, {1}, &state->viewpoint});
    gr_host_give_text(host, "label", capture->label);
    gr_host_give_text(host, "photo_folder", state->photo_folder);
    gr_host_give_text(host, "used_path", params->folder);
    gr_host_give_text(host, "used_masks", params->masks);
}

static gr_status open_reader(gr_host *host, void *context)
{
    reader_state *state = context;
    capture_params params = {0};
    start_kind start = START_AUTO;
    uint32_t test_every = 0;
    bool has_test_every = gr_host_has(host, "test_every");
    bool ok = read_settings(host, &params, &state->train, &start);
    const char *only = NULL;
    work_share share = {0};
    ok &= node_input_path(host, "only", &only) && share_read(host, &share);
    ok &= node_flag(host, "test_by_step", &state->test.by_step);
    if ((has_test_every && !node_whole(host, "test_every", 0, UINT32_MAX, &test_every)) || !ok)
        return GR_BAD_INPUT;
    bool photos = !params.photos_optional;
    io_report report = node_report(host);
    if (!capture_load(&params, &state->capture, &report) ||
        !split_views(&state->capture, has_test_every ? &test_every : NULL, &state->train,
                     &state->test, &report) ||
        !capture_first_view(&state->capture, &state->viewpoint, &report) ||
        !(state->photo_folder = capture_photo_folder(&state->capture, &report)))
        return node_fail(host, GR_BAD_INPUT, params.folder ? "path" : NULL, &report);
    if (only && !split_keep_listed(only, &state->train, &state->test, &report))
        return node_fail(host, GR_BAD_INPUT, "only", &report);
    split_keep_share(&state->train, share);
    split_keep_share(&state->test, share);
    if (!fit_memory(host, &state->train, &state->test))
        return GR_BAD_INPUT;
    if (params.folder && !gr_host_will_run(host) &&
        !summary_report(&state->train, &state->test, photos, &report))
        return node_fail(host, GR_BAD_INPUT, "path", &report);
    bool exposure_varies = false;
    if (photos && !exposure_check(&state->train, &exposure_varies, &report))
        return node_fail(host, GR_BAD_INPUT, "path", &report);
    gr_host_give_number(host, "exposure_varies", exposure_varies);
    give_views(host, state, &params);
    return (gr_host_has(host, "model") ? check_model : give_own_points)(host, state, start, photos);
}

/* The number of steps may depend on this node's results, so `open` does not know it. */
static gr_status start_reader(gr_host *host, void *context)
{
    const view_split *train = &((const reader_state *)context)->train;
    uint32_t steps = gr_host_clock(host).steps, used = split_count_used(train, steps);
    if (used < train->count && steps >= train->count)
        gr_host_say(host, GR_WARNING,
                    "%u steps reach only about %u of the %u training photos, chosen at random; "
                    "more steps or scene.reuse=%u reach all, and take longer",
                    steps, used, train->count, steps / train->count);
    return GR_OK;
}

static void close_reader(void *context)
{
    reader_state *state = context;
    capture_free(&state->capture);
    free(state->train.views);
    free(state->test.views);
    free(state->model.capture.points);
    free(state->points);
    free(state->photo_folder);
}

static const gr_field fields[] = {
    {"path", GR_FIELD_TEXT,
     "a folder with photos and their poses, or the file with those; absent: the sample",
     .optional = true},
    {"posed.capture", GR_FIELD_TEXT,
     "a capture that `posing` made from `path`, to read in its place", .optional = true},
    {"masks", GR_FIELD_TEXT,
     "a folder of masks or one for all views, inside `path` or as given; none; absent: its own",
     .optional = true},
    {"depth_folder", GR_FIELD_TEXT, "a folder of depth maps, inside `path` or as given",
     .optional = true},
    {"depth_unit", GR_FIELD_CONSTANT,
     "the length of a stored 1; absent: the capture's own, else 0.001 for PNG and 1 for .npy",
     .optional = true},
    {"start", GR_FIELD_TEXT, "as for `start-points`; points: keep those that the photos contradict",
     .fallback = "auto"},
    {"model", GR_FIELD_TEXT, "a model to check against the photos; it may give `model_points`",
     .optional = true},
    {"trust_model", GR_FIELD_CONSTANT, "true: take a model that the photos contradict",
     .fallback = "false"},
    {"spz_axes", GR_FIELD_TEXT, "of an SPZ model that names none: rub or rdf", .fallback = "rub"},
    {"downscale", GR_FIELD_CONSTANT, "divides the photos' width and height", .fallback = "1"},
    {"max_size", GR_FIELD_CONSTANT,
     "photos with a longer side even then are reduced to this; 0: none", .fallback = "0"},
    {"test_every", GR_FIELD_CONSTANT,
     "every Nth view by name is a test view; 0: none; absent: the capture's own split, else 8",
     .optional = true},
    {"test_by_step", GR_FIELD_CONSTANT, "true: the next test view in each step, not each iteration",
     .fallback = "false"},
    {"only", GR_FIELD_TEXT, "a JSON file that lists the names of the views to keep of both splits",
     .optional = true},
    SHARE_FIELDS("the views of both splits"),
    {"alpha", GR_FIELD_TEXT, "what a photo's own alpha means: transparent, or ignore as by a mask",
     .fallback = "transparent"},
    {"seed", GR_FIELD_CONSTANT, "decides the order of the training views", .fallback = "seed"},
    {"photos", GR_FIELD_CONSTANT, "false: give no photos, and let them be missing",
     .fallback = "true"},
    {"stream", GR_FIELD_CONSTANT,
     "keep training photos and depth maps in the host's memory, as the test views' are",
     .fallback = "false"},
    {"photo_memory", GR_FIELD_CONSTANT,
     "GiB; training photos that take more are streamed from the disk; absent: no limit",
     .optional = true},
    {"reuse", GR_FIELD_CONSTANT, "how many steps use a photo each time that it comes from the disk",
     .fallback = "16"},
    {"observe", GR_FIELD_CONSTANT, "true: give `observations`, from a COLMAP model's tracks",
     .fallback = "false"},
    {"keep_strays", GR_FIELD_CONSTANT, "true: also use far cameras that do not show the scene",
     .fallback = "false"},
    {"poses", GR_FIELD_TEXT,
     "opengl-c2w, opencv-c2w, opengl-w2c or opencv-w2c; auto: as their format defines them",
     .fallback = "auto"},
    {"orientation", GR_FIELD_TEXT,
     "the poses are for the photos as stored, or as exif turns them; auto: as they fit",
     .fallback = "auto"},
    {"reshaped", GR_FIELD_TEXT,
     "photos of other proportions than their camera were stretched, or cropped", .optional = true},
    LENSES_FIELD,
    {"undistorted", GR_FIELD_CONSTANT,
     "true: the photos have no distortion, whatever the lenses say", .fallback = "false"},
    {"trust_poses", GR_FIELD_CONSTANT, "true: use poses and lenses that the photos contradict",
     .fallback = "false"},
    VIEW_ITEMS_FIELDS("", "this step's training view"),
    VIEW_ITEMS_FIELDS("test.", "this iteration's test view"),
    {"points", GR_FIELD_GIVES_ITEMS, "its own points; absent if it has none that fit the photos",
     .type = "Point"},
    {"model_points", GR_FIELD_GIVES_ITEMS,
     "in their place: the model's, if that is a point cloud or the capture has none",
     .type = "Point"},
    {"first_revision", GR_FIELD_GIVES_NUMBER,
     .doc = "whether it is read as graphrun 0.1.0 did, to resume a run of that"},
    {"exposure_varies", GR_FIELD_GIVES_NUMBER,
     .doc = "whether the training photos differ in exposure or white balance"},
    {"scale", GR_FIELD_GIVES_NUMBER, .doc = "the scene's extent in normalised units"},
    {"image_bytes", GR_FIELD_GIVES_NUMBER, .doc = "the size of the photos that stay on the device"},
    {"window", GR_FIELD_GIVES_NUMBER,
     .doc = "how many training views the steps draw on at a time: all, unless they come from the "
            "disk"},
    {"frame.x", GR_FIELD_GIVES_NUMBER, .doc = "x of the normalised origin, in the data set"},
    {"frame.y", GR_FIELD_GIVES_NUMBER, .doc = "y of the normalised origin"},
    {"frame.z", GR_FIELD_GIVES_NUMBER, .doc = "z of the normalised origin"},
    {"frame.unit", GR_FIELD_GIVES_NUMBER, .doc = "one normalised unit, in the data set's units"},
    {"viewpoint", GR_FIELD_GIVES_ITEMS,
     "which way is up, a good first view, and a sample of the cameras", .type = "Viewpoint"},
    {"label", GR_FIELD_GIVES_TEXT, .doc = "the folder's base name, or \"sample\""},
    {"photo_folder", GR_FIELD_GIVES_TEXT,
     .doc = "the absolute folder that the views' names start from; \".\" without photos"},
    {"used_path", GR_FIELD_GIVES_TEXT,
     .doc = "with which another run reads the same, and poses none"},
    {"used_masks", GR_FIELD_GIVES_TEXT, .doc = "the `masks` that go with it"},
    {0},
};

const gr_host_node read_capture_node = {
    .name = "read-capture",
    .doc = "Reads and checks a capture: its cameras in normalised units, its points, and its "
           "photos as the lenses saw them.",
    .fields = fields,
    .state_size = sizeof(reader_state),
    .open = open_reader,
    .start = start_reader,
    .close = close_reader,
};
