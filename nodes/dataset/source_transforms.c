/* Pairs the frames of a transforms.json with their photos, masks and depth maps. */
#include "dataset/photos.h"
#include "dataset/point_cloud.h"
#include "dataset/source.h"
#include "formats/file.h"
#include "formats/image.h"
#include "formats/transforms.h"

#include <stdlib.h>
#include <string.h>

typedef struct transforms_source {
    const capture_params *params;
    transforms_file file;
    size_t shared_length; /* of the folder that all the photos' paths begin with */
    photo_findings photos;
    view_tally missing_masks, missing_depths;
    io_report *report;
} transforms_source;

static size_t shared_folder_length(const transforms_file *file)
{
    const char *first = file->frames[0].photo;
    size_t length = strlen(first);
    for (size_t i = 0; i < file->frame_count; i++)
        while (length &&
               (first[length - 1] != '/' || strncmp(first, file->frames[i].photo, length) != 0))
            length--;
    return length;
}

static char *full_path(const transforms_source *source, const char *path, const char *extension)
{
    if (*path == '/')
        return report_format(source->report, "%s%s", path, extension);
    return report_format(source->report, "%s/%s%s", source->params->folder, path, extension);
}

/* What the path lacks to name a file: "" for nothing, or NULL if there is no such file. */
static const char *find_extension(const transforms_source *source, const char *path)
{
    static const char *const extensions[] = {"",     ".png", ".jpg",  ".jpeg",
                                             ".PNG", ".JPG", ".JPEG", ".npy"};
    for (size_t i = 0; i < sizeof extensions / sizeof *extensions; i++) {
        char *full = full_path(source, path, extensions[i]);
        bool found = full && file_exists(full);
        free(full);
        if (found)
            return extensions[i];
    }
    return NULL;
}

/* Sets `found` to the file that `path` means, or else counts it as missing. */
static bool find_file(const transforms_source *source, const char *path, char **found,
                      view_tally *missing)
{
    const char *extension = find_extension(source, path);
    char *full = full_path(source, path, extension ? extension : "");
    if (!full)
        return false;
    if (extension) {
        *found = full;
    } else {
        view_tally_add(missing, full);
        free(full);
    }
    return true;
}

static bool set_camera(transforms_source *source, const transforms_frame *frame, capture_view *view)
{
    rgba_image stated = {(uint32_t)frame->lens.size[0], (uint32_t)frame->lens.size[1], NULL};
    if (!stated.width && !image_read_size(view->photo_path, &stated, source->report))
        return false;
    view->size[0] = stated.width;
    view->size[1] = stated.height;
    memcpy(view->rotation, frame->rotation, sizeof view->rotation);
    memcpy(view->position, frame->position, sizeof view->position);
    view->distortion = frame->distortion;
    transforms_pinhole(&frame->lens, view->size, view->focal, view->principal);
    return !view->photo_path || photo_fit(view, &source->photos, source->report);
}

static bool add_view(transforms_source *source, const transforms_frame *frame,
                     scene_capture *capture)
{
    const capture_params *params = source->params;
    const char *extension = find_extension(source, frame->photo);
    /* Where the file states no size, only the photo can tell it. */
    bool needs_photo = !params->photos_optional || frame->lens.size[0] == 0;
    capture_view *view = &capture->views[capture->view_count];
    if ((extension || needs_photo) &&
        !find_file(source, frame->photo, &view->photo_path, &source->photos.missing))
        return false;
    if (needs_photo && !view->photo_path)
        return true;
    capture->view_count++;
    view->name = report_format(source->report, "%s%s", frame->photo + source->shared_length,
                               extension ? extension : "");
    return view->name && set_camera(source, frame, view) &&
           (!frame->mask || params->masks ||
            find_file(source, frame->mask, &view->mask_path, &source->missing_masks)) &&
           (!frame->depth || params->depth_folder ||
            find_file(source, frame->depth, &view->depth_path, &source->missing_depths));
}

static void warn_of_missing(const view_tally *missing, const char *what, io_report *report)
{
    if (missing->count)
        report_warning(report, "%zu of the %s that the frames name cannot be found, such as %s",
                       missing->count, what, missing->first);
}

static bool add_views(transforms_source *source, scene_capture *capture)
{
    const transforms_file *file = &source->file;
    io_report *report = source->report;
    source->shared_length = shared_folder_length(file);
    capture->views = report_calloc(report, file->frame_count, sizeof *capture->views);
    if (!capture->views)
        return false;
    for (size_t i = 0; i < file->frame_count; i++)
        if (!add_view(source, &file->frames[i], capture))
            return false;
    if (!capture->view_count)
        return FAIL(report,
                    "no usable view: none of the %zu photos in %s was found. For the first, "
                    "tried %s, also with .png, .jpg and .jpeg",
                    file->frame_count, source->photos.cameras_path, source->photos.missing.first);
    photo_warn(&source->photos, capture->view_count, report);
    warn_of_missing(&source->missing_masks, "masks", report);
    warn_of_missing(&source->missing_depths, "depth maps", report);
    return true;
}

static bool add_points(const transforms_source *source, scene_capture *capture)
{
    if (!source->file.point_cloud)
        return true;
    char *path = full_path(source, source->file.point_cloud, "");
    bool ok = path != NULL;
    if (ok && file_exists(path))
        ok = point_cloud_read(path, capture, source->report);
    else if (ok)
        report_warning(source->report, "%s is missing, so the capture has no points", path);
    free(path);
    return ok;
}

bool source_transforms(const char *path, const capture_params *params, scene_capture *capture,
                       io_report *report)
{
    transforms_source source = {.params = params, .photos.cameras_path = path, .report = report};
    if (!transforms_read(path, &source.file, report))
        return false;
    if (source.file.depth_unit > 0)
        capture->depth_units = (depth_units){source.file.depth_unit, source.file.depth_unit};
    if (source.file.integer_depth_unit > 0)
        capture->depth_units.png = source.file.integer_depth_unit;
    bool ok = add_views(&source, capture) && add_points(&source, capture);
    transforms_free(&source.file);
    return ok;
}
