#include "dataset/photos.h"

#include "dataset/source.h"
#include "formats/image.h"

#include <math.h>
#include <stdio.h>

void view_tally_add(view_tally *views, const char *example)
{
    if (!views->count++)
        snprintf(views->first, sizeof views->first, "%s", example);
}

bool photo_fit(capture_view *view, photo_findings *findings, io_report *report)
{
    image_header photo;
    if (!image_read_header(view->photo_path, &photo, report))
        return false;
    view->has_alpha = photo.has_alpha;
    double photo_aspect = log((double)photo.width / photo.height);
    double model_aspect = log((double)view->size[0] / view->size[1]);
    if (photo_aspect * model_aspect < 0)
        return FAIL(report,
                    "%s is %ux%u, but %s says %ux%u: width and height are swapped. EXIF "
                    "orientation is not applied; rotate the pixels to match the model",
                    view->photo_path, photo.width, photo.height, findings->cameras_path,
                    view->size[0], view->size[1]);
    /* Scaling a photo down rounds each side by up to a pixel. */
    if (fabs(photo_aspect - model_aspect) > 0.01 + 1.0 / photo.width + 1.0 / photo.height)
        view_tally_add(&findings->stretched, view->name);
    view_resize(view, photo.width, photo.height);
    return true;
}

void photo_warn(const photo_findings *findings, size_t kept, io_report *report)
{
    const view_tally *missing = &findings->missing;
    if (missing->count)
        report_warning(report, "skipped %zu of %zu views whose photo is missing, such as %s",
                       missing->count, missing->count + kept, missing->first);
    uint32_t factor = findings->params->downscale;
    if (findings->reduced.count)
        report_note(report, "%zu of %zu photos are read from images_%u", findings->reduced.count,
                    kept, factor);
    if (findings->misfit.count)
        report_warning(
            report,
            "%zu photos in images_%u, such as %s, are not used: they are not 1/%u of the "
            "size of those in images",
            findings->misfit.count, factor, findings->misfit.first, factor);
    if (findings->stretched.count)
        report_warning(report,
                       "%zu of %zu photos, such as %s, have other proportions than %s says. "
                       "They count as stretched, which is wrong if they were cropped",
                       findings->stretched.count, kept, findings->stretched.first,
                       findings->cameras_path);
}
