#include "dataset/mask.h"

#include "dataset/companion.h"
#include "formats/file.h"

#include <stdlib.h>

static bool find_in(file_finder *finder, const char *folder, scene_capture *capture,
                    io_report *report)
{
    static const char *const extensions[] = {".png", NULL};
    size_t found = 0;
    size_t turned = 0;
    for (size_t i = 0; i < capture->view_count; i++) {
        capture_view *view = &capture->views[i];
        rgba_image mask;
        if (!companion_find(finder, folder, view->name, extensions, &view->mask_path, report))
            return false;
        if (!view->mask_path)
            continue;
        if (!image_read_size(view->mask_path, &mask, report))
            return false;
        found++;
        turned += ((double)mask.width - mask.height) * ((double)view->size[0] - view->size[1]) < 0;
    }
    const char *name = capture->views[0].name;
    if (!found)
        report_warning(report, "%s has no mask for any view, such as %s.png or %.*s.png", folder,
                       name, (int)path_stem_length(name), name);
    if (turned)
        report_warning(report,
                       "%s: %zu of %zu masks have their photo's width and height swapped (EXIF "
                       "orientation?); they are stretched to fit, not rotated",
                       folder, turned, found);
    return true;
}

bool mask_find_all(const capture_params *params, scene_capture *capture, io_report *report)
{
    char *folder = companion_folder(params->folder, params->masks, "masks", "masks", report);
    file_finder finder = {0};
    bool ok = folder && find_in(&finder, folder, capture, report);
    finder_free(&finder);
    free(folder);
    return ok;
}

static bool is_black(const uint8_t *pixel)
{
    return !(pixel[0] | pixel[1] | pixel[2]);
}

/* Leaves 255 in the red of kept pixels and 0 in that of the others. */
static void threshold(const rgba_image *mask)
{
    uint8_t *end = mask->pixels + (size_t)mask->width * mask->height * 4;
    bool all_black = true;
    bool opaque = true;
    for (const uint8_t *pixel = mask->pixels; pixel < end; pixel += 4) {
        all_black &= is_black(pixel);
        opaque &= pixel[3] == 255;
    }
    bool drawn_in_alpha = all_black && !opaque;
    for (uint8_t *pixel = mask->pixels; pixel < end; pixel += 4) {
        pixel[0] = pixel[3] && (drawn_in_alpha || !is_black(pixel)) ? 255 : 0;
        pixel[3] = 255;
    }
}

bool mask_apply(const char *path, const rgba_image *image, io_report *report)
{
    rgba_image mask;
    if (!image_read_levels(path, &mask, &(image_header){0}, report))
        return false;
    threshold(&mask);
    size_t count = (size_t)image->width * image->height;
    rgba_image kept = {image->width, image->height, report_calloc(report, count, 4)};
    bool ok = kept.pixels && image_resize(&mask, &kept, report);
    for (size_t i = 0; ok && i < count; i++) {
        uint8_t *alpha = &image->pixels[4 * i + 3];
        *alpha = (uint8_t)((*alpha * kept.pixels[4 * i] + 127) / 255);
    }
    image_free(&kept);
    image_free(&mask);
    return ok;
}
