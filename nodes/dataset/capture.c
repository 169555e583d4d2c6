#include "dataset/capture.h"

#include "dataset/depth.h"
#include "dataset/frame.h"
#include "dataset/mask.h"
#include "dataset/observations.h"
#include "dataset/source.h"
#include "dataset/undistort.h"
#include "formats/file.h"
#include "formats/render_name.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

typedef struct render_target {
    char *file;
    const char *view_name;
} render_target;

void view_resize(capture_view *view, uint32_t width, uint32_t height)
{
    const uint32_t size[2] = {width, height};
    for (size_t axis = 0; axis < 2; axis++) {
        double factor = (double)size[axis] / view->size[axis];
        view->focal[axis] *= factor;
        view->principal[axis] *= factor;
        view->size[axis] = size[axis];
    }
}

void view_unproject(const capture_view *view, const double pixel[2], double depth,
                    double position[3])
{
    double x = (pixel[0] - view->principal[0]) / view->focal[0];
    double y = (pixel[1] - view->principal[1]) / view->focal[1];
    for (size_t axis = 0; axis < 3; axis++)
        position[axis] =
            view->position[axis] + depth * (x * view->rotation[0][axis] +
                                            y * view->rotation[1][axis] + view->rotation[2][axis]);
}

static uint32_t shrink(uint32_t length, uint32_t factor)
{
    uint32_t rounded = (length + factor / 2) / factor;
    return rounded ? rounded : 1;
}

static bool downscale_views(scene_capture *capture, uint32_t factor, io_report *report)
{
    for (size_t i = 0; i < capture->view_count; i++) {
        capture_view *view = &capture->views[i];
        view_resize(view, shrink(view->size[0], factor), shrink(view->size[1], factor));
        /* A view without a photo has met no limit yet. */
        if (!image_check_size(view->name, view->size[0], view->size[1], report))
            return false;
    }
    return true;
}

static int compare_view_names(const void *left, const void *right)
{
    return strcmp(((const capture_view *)left)->name, ((const capture_view *)right)->name);
}

static int compare_target_files(const void *left, const void *right)
{
    return strcmp(((const render_target *)left)->file, ((const render_target *)right)->file);
}

/* Better found now than when the renders are written, after training. */
static bool check_render_names(const scene_capture *capture, io_report *report)
{
    size_t count = capture->view_count;
    render_target *targets = report_calloc(report, count, sizeof *targets);
    if (!targets)
        return false;
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        const char *name = capture->views[i].name;
        targets[i] = (render_target){render_name(name, report), name};
        ok = targets[i].file != NULL;
    }
    if (ok)
        qsort(targets, count, sizeof *targets, compare_target_files);
    for (size_t i = 1; ok && i < count; i++)
        if (strcmp(targets[i - 1].file, targets[i].file) == 0)
            ok = FAIL(report, "the views '%s' and '%s' would both be rendered to %s; rename one",
                      targets[i - 1].view_name, targets[i].view_name, targets[i].file);
    for (size_t i = 0; i < count; i++)
        free(targets[i].file);
    free(targets);
    return ok;
}

/* Without points of its own, a capture is measured by its depth maps. */
static bool fit_frame(scene_capture *capture, io_report *report)
{
    if (capture->point_count)
        return frame_fit(capture, report);
    scene_capture surveyed = *capture;
    bool ok = depth_survey(capture, &surveyed.points, &surveyed.point_count, report) &&
              frame_fit(&surveyed, report);
    capture->frame = surveyed.frame;
    capture->scale = surveyed.scale;
    free(surveyed.points);
    return ok;
}

static bool load(const capture_params *params, const char *json, scene_capture *capture,
                 io_report *report)
{
    capture->depth_units = (depth_units){.png = 0.001, .npy = 1};
    if (!source_read(params, json, capture, report))
        return false;
    if (params->depth_unit > 0)
        capture->depth_units = (depth_units){params->depth_unit, params->depth_unit};
    qsort(capture->views, capture->view_count, sizeof *capture->views, compare_view_names);
    undistort_check(capture, report);
    return check_render_names(capture, report) &&
           (!params->masks || mask_find_all(params, capture, report)) &&
           (!params->depth_folder || depth_find_all(params, capture, report)) &&
           fit_frame(capture, report) &&
           downscale_views(capture, params->downscale ? params->downscale : 1, report) &&
           (!params->observe || observations_settle(capture, report));
}

static bool is_json_file(const char *path)
{
    return strcasecmp(path + path_stem_length(path), ".json") == 0 && !folder_exists(path);
}

/* The folder that `path` names or, for a file, lies in; without a final slash. */
static char *folder_of(const char *path, bool is_file, io_report *report)
{
    size_t length = strlen(path);
    while (is_file && length && path[length - 1] != '/')
        length--;
    while (length > 1 && path[length - 1] == '/')
        length--;
    return length ? report_format(report, "%.*s", (int)length, path) : report_format(report, ".");
}

bool capture_load(const capture_params *params, scene_capture *capture, io_report *report)
{
    *capture = (scene_capture){0};
    const char *json = params->folder && is_json_file(params->folder) ? params->folder : NULL;
    char *folder = params->folder ? folder_of(params->folder, json != NULL, report) : NULL;
    if (params->folder && !folder)
        return false;
    capture_params trimmed = *params;
    trimmed.folder = folder;
    bool ok = load(&trimmed, json, capture, report);
    free(folder);
    if (!ok)
        capture_free(capture);
    return ok;
}

void capture_free(scene_capture *capture)
{
    for (size_t i = 0; i < capture->view_count; i++) {
        free(capture->views[i].name);
        free(capture->views[i].photo_path);
        free(capture->views[i].mask_path);
        free(capture->views[i].depth_path);
        free(capture->views[i].seen_points);
    }
    free(capture->views);
    free(capture->points);
    free(capture->label);
    *capture = (scene_capture){0};
}

bool capture_has_depth(const scene_capture *capture, size_t index)
{
    return capture->is_sample || capture->views[index].depth_path;
}

static void normalise(const scene_frame *frame, const double position[3], float normalised[3])
{
    for (size_t axis = 0; axis < 3; axis++)
        normalised[axis] = (float)((position[axis] - frame->origin[axis]) / frame->unit);
}

splat_camera capture_camera(const scene_capture *capture, size_t index)
{
    const capture_view *view = &capture->views[index];
    splat_camera camera;
    normalise(&capture->frame, view->position, camera.position);
    for (size_t axis = 0; axis < 3; axis++) {
        camera.right[axis] = (float)view->rotation[0][axis];
        camera.down[axis] = (float)view->rotation[1][axis];
        camera.forward[axis] = (float)view->rotation[2][axis];
    }
    for (size_t axis = 0; axis < 2; axis++) {
        camera.focal[axis] = (float)view->focal[axis];
        camera.principal[axis] = (float)view->principal[axis];
        camera.size[axis] = view->size[axis];
    }
    return camera;
}

splat_point capture_normalised_point(const scene_capture *capture, const capture_point *point)
{
    splat_point normalised = {
        .colour = {point->colour[0], point->colour[1], point->colour[2], 255}};
    normalise(&capture->frame, point->position, normalised.position);
    return normalised;
}

char *capture_photo_folder(const scene_capture *capture, io_report *report)
{
    for (size_t i = 0; i < capture->view_count; i++) {
        const capture_view *view = &capture->views[i];
        if (!view->photo_path)
            continue;
        int length = (int)(strlen(view->photo_path) - strlen(view->name));
        char *folder = report_format(report, "%.*s", length, view->photo_path);
        char *absolute = folder ? realpath(folder, NULL) : NULL;
        if (folder && !absolute)
            report_error(report, "%s: %s", folder, strerror(errno));
        free(folder);
        return absolute;
    }
    return report_format(report, ".");
}
