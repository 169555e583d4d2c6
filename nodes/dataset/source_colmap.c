/* Pairs a COLMAP model with its photos. */
#include "dataset/photos.h"
#include "dataset/source.h"
#include "formats/colmap.h"
#include "formats/file.h"

#include <stdlib.h>
#include <string.h>

typedef struct colmap_source {
    const capture_params *params;
    colmap_model model;
    const char *photo_place; /* below the capture's folder */
    photo_findings photos;
    io_report *report;
} colmap_source;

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

static bool add_view(colmap_source *source, colmap_image *image, scene_capture *capture)
{
    capture_view view = {.size = {image->camera->width, image->camera->height}};
    memcpy(view.rotation, image->rotation, sizeof view.rotation);
    memcpy(view.position, image->position, sizeof view.position);
    if (!colmap_intrinsics(&source->model, image->camera, view.focal, view.principal,
                           &view.distortion, source->report))
        return false;
    view.photo_path = photo_path(source, source->photo_place, image->name);
    if (!view.photo_path)
        return false;
    if (!file_exists(view.photo_path)) {
        bool skipped = !source->params->photos_optional;
        if (skipped)
            view_tally_add(&source->photos.missing, view.photo_path);
        free(view.photo_path);
        view.photo_path = NULL;
        if (skipped)
            return true;
    }
    view.name = report_format(source->report, "%s", image->name);
    view.seen_points = image->seen_points;
    view.seen_count = image->seen_count;
    image->seen_points = NULL;
    capture_view *added = &capture->views[capture->view_count++];
    *added = view;
    return view.name && (!view.photo_path || photo_fit(added, &source->photos, source->report));
}

static bool add_views(colmap_source *source, scene_capture *capture)
{
    const colmap_model *model = &source->model;
    const char *folder = source->params->folder;
    io_report *report = source->report;
    if (!model->image_count)
        return FAIL(report, "no usable view: %s holds no finite pose", model->images_path);
    source->photos.cameras_path = model->cameras_path;
    source->photo_place =
        !holds_a_photo(source, "images/") && holds_a_photo(source, "") ? "" : "images/";
    capture->views = report_calloc(report, model->image_count, sizeof *capture->views);
    if (!capture->views)
        return false;
    for (size_t i = 0; i < model->image_count; i++)
        if (!add_view(source, &model->images[i], capture))
            return false;

    const char *missing = model->images[0].name;
    if (!capture->view_count)
        return FAIL(report,
                    "no usable view: none of the %zu photos in %s was found. For the first, "
                    "tried %s/images/%s and %s/%s",
                    model->image_count, model->images_path, folder, missing, folder, missing);
    photo_warn(&source->photos, capture->view_count, report);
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

bool source_colmap(const capture_params *params, scene_capture *capture, io_report *report)
{
    colmap_source source = {.params = params, .report = report};
    bool ok = params->observe ? colmap_read_with_tracks(params->folder, &source.model, report)
                              : colmap_read(params->folder, &source.model, report);
    ok = ok && add_views(&source, capture) && add_points(&source.model, capture, report);
    colmap_free(&source.model);
    return ok;
}
