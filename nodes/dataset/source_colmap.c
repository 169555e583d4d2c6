/* Pairs a COLMAP model with its photos. */
#include "dataset/source.h"
#include "formats/colmap.h"
#include "formats/file.h"
#include "formats/image.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Views that share a fault, which one warning reports. */
typedef struct view_tally {
    size_t count;
    const char *first;
} view_tally;

typedef struct colmap_source {
    const capture_params *params;
    colmap_model model;
    const char *photo_place; /* below the capture's folder */
    view_tally missing, stretched;
    io_report *report;
} colmap_source;

static void tally(view_tally *views, const char *name)
{
    if (!views->count++)
        views->first = name;
}

static char *photo_path(const colmap_source *source, const char *place, const char *name)
{
    return report_format(source->report, "%s/%s%s", source->params->folder, place, name);
}

static bool holds_a_photo(const colmap_source *source, const char *place)
{
    bool found = false;
    for (size_t i = 0; i < source->model.image_count && !found; i++) {
        char *path = photo_path(source, place, source->model.images[i].name);
        found = path && file_exists(path);
        free(path);
    }
    return found;
}

static bool fit_to_photo(colmap_source *source, capture_view *view)
{
    rgba_image photo;
    if (!image_read_size(view->photo_path, &photo, source->report))
        return false;
    double photo_aspect = log((double)photo.width / photo.height);
    double model_aspect = log((double)view->size[0] / view->size[1]);
    if (photo_aspect * model_aspect < 0)
        return FAIL(source->report,
                    "%s is %ux%u, but %s says %ux%u: width and height are swapped. EXIF "
                    "orientation is not applied; rotate the pixels to match the model",
                    view->photo_path, photo.width, photo.height, source->model.cameras_path,
                    view->size[0], view->size[1]);
    /* Scaling a photo down rounds each side by up to a pixel. */
    if (fabs(photo_aspect - model_aspect) > 0.01 + 1.0 / photo.width + 1.0 / photo.height)
        tally(&source->stretched, view->name);
    view_resize(view, photo.width, photo.height);
    return true;
}

static bool add_view(colmap_source *source, const colmap_image *image, scene_capture *capture)
{
    capture_view view = {.size = {image->camera->width, image->camera->height}};
    memcpy(view.rotation, image->rotation, sizeof view.rotation);
    memcpy(view.position, image->position, sizeof view.position);
    if (!colmap_pinhole(&source->model, image->camera, view.focal, view.principal, source->report))
        return false;
    view.photo_path = photo_path(source, source->photo_place, image->name);
    if (!view.photo_path)
        return false;
    if (!file_exists(view.photo_path)) {
        free(view.photo_path);
        view.photo_path = NULL;
        if (!source->params->photos_optional) {
            tally(&source->missing, image->name);
            return true;
        }
    }
    view.name = report_format(source->report, "%s", image->name);
    capture_view *added = &capture->views[capture->view_count++];
    *added = view;
    return view.name && (!view.photo_path || fit_to_photo(source, added));
}

static bool add_views(colmap_source *source, scene_capture *capture)
{
    const colmap_model *model = &source->model;
    const char *folder = source->params->folder;
    io_report *report = source->report;
    if (!model->image_count)
        return FAIL(report, "no usable view: %s holds no finite pose", model->images_path);
    source->photo_place =
        !holds_a_photo(source, "images/") && holds_a_photo(source, "") ? "" : "images/";
    capture->views = report_calloc(report, model->image_count, sizeof *capture->views);
    if (!capture->views)
        return false;
    for (size_t i = 0; i < model->image_count; i++)
        if (!add_view(source, &model->images[i], capture))
            return false;

    const char *missing = source->missing.first;
    if (!capture->view_count)
        return FAIL(report,
                    "no usable view: none of the %zu photos in %s was found. For the first, "
                    "tried %s/images/%s and %s/%s",
                    model->image_count, model->images_path, folder, missing, folder, missing);
    if (source->missing.count)
        report_warning(report, "skipped %zu of %zu views whose photo is missing, such as %s/%s%s",
                       source->missing.count, model->image_count, folder, source->photo_place,
                       missing);
    if (source->stretched.count)
        report_warning(report,
                       "%zu of %zu photos, such as %s, have other proportions than %s says. "
                       "They count as stretched, which is wrong if they were cropped",
                       source->stretched.count, capture->view_count, source->stretched.first,
                       model->cameras_path);
    return true;
}

static bool add_points(const colmap_model *model, scene_capture *capture, io_report *report)
{
    capture->points = report_calloc(report, model->point_count, sizeof *capture->points);
    if (!capture->points)
        return false;
    capture->point_count = model->point_count;
    for (size_t i = 0; i < model->point_count; i++) {
        const colmap_point *point = &model->points[i];
        memcpy(capture->points[i].position, point->position, sizeof point->position);
        memcpy(capture->points[i].colour, point->colour, sizeof point->colour);
    }
    return true;
}

static const char *base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static char *make_label(const char *folder, io_report *report)
{
    /* Only "." and ".." are resolved, so that a link keeps the name that its user gave it. */
    const char *name = base_name(folder);
    char *resolved = name[strspn(name, ".")] ? NULL : realpath(folder, NULL);
    if (resolved)
        name = base_name(resolved);
    char *label = report_format(report, "%s", *name ? name : "capture");
    free(resolved);
    return label;
}

bool source_colmap(const capture_params *params, scene_capture *capture, io_report *report)
{
    colmap_source source = {.params = params, .report = report};
    capture->label = make_label(params->folder, report);
    bool ok = capture->label && colmap_read(params->folder, &source.model, report) &&
              add_views(&source, capture) && add_points(&source.model, capture, report);
    colmap_free(&source.model);
    return ok;
}
