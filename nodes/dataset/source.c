/* Chooses the source for a capture's path. */
#include "dataset/source.h"

#include "formats/colmap.h"
#include "formats/file.h"

#include <stdlib.h>
#include <string.h>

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

static bool read_folder(const capture_params *params, scene_capture *capture, io_report *report)
{
    const char *folder = params->folder;
    char *json = report_format(report, "%s/transforms.json", folder);
    if (!json)
        return false;
    bool ok = false;
    if (!folder_exists(folder) || colmap_exists(folder)) {
        if (file_exists(json))
            report_warning(report,
                           "%s has a COLMAP model, which is read instead of %s; to read that "
                           "file, give its path",
                           folder, json);
        ok = source_colmap(params, capture, report);
    } else if (file_exists(json)) {
        ok = source_transforms(json, params, capture, report);
    } else {
        report_error(report,
                     "no capture: there is no COLMAP model (cameras.bin or cameras.txt) in "
                     "%s/sparse/0, %s/sparse or %s, and no %s. For a .json file of another name, "
                     "give its path",
                     folder, folder, folder, json);
    }
    free(json);
    return ok;
}

bool source_read(const capture_params *params, const char *json, scene_capture *capture,
                 io_report *report)
{
    if (!params->folder)
        return source_sample(params, capture, report);
    capture->label = make_label(params->folder, report);
    return capture->label && (json ? source_transforms(json, params, capture, report)
                                   : read_folder(params, capture, report));
}
