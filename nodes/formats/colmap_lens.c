/* COLMAP's camera models. */
#include "formats/colmap_parser.h"

#include <inttypes.h>
#include <math.h>
#include <strings.h>

/* The index is the model's ID in binary files. */
static const colmap_lens lenses[] = {
    {"SIMPLE_PINHOLE", 3, 1, true},
    {"PINHOLE", 4, 2, true},
    {"SIMPLE_RADIAL", 4, 1, true},
    {"RADIAL", 5, 1, true},
    {"OPENCV", 8, 2, true},
    {"OPENCV_FISHEYE", 8, 2, false},
    {"FULL_OPENCV", 12, 2, true},
    {"FOV", 5, 2, true},
    {"SIMPLE_RADIAL_FISHEYE", 4, 1, false},
    {"RADIAL_FISHEYE", 5, 1, false},
    {"THIN_PRISM_FISHEYE", 12, 2, false},
    {"RAD_TAN_THIN_PRISM_FISHEYE", 16, 2, false},
    {"SIMPLE_DIVISION", 4, 1, true},
    {"DIVISION", 5, 2, true},
    {"SIMPLE_FISHEYE", 3, 1, false},
    {"FISHEYE", 4, 2, false},
    {"EUCM", 6, 2, false},
    {"EQUIRECTANGULAR", 2, 0, false},
};
enum { LENS_COUNT = sizeof lenses / sizeof *lenses };

const colmap_lens *colmap_lens_by_id(uint64_t id)
{
    return id < LENS_COUNT ? &lenses[id] : NULL;
}

const colmap_lens *colmap_lens_by_name(const char *name)
{
    for (size_t i = 0; i < LENS_COUNT; i++)
        if (strcasecmp(name, lenses[i].name) == 0)
            return &lenses[i];
    return NULL;
}

bool colmap_pinhole(const colmap_model *model, const colmap_camera *camera, double focal[2],
                    double principal[2], io_report *report)
{
    const colmap_lens *lens = camera->lens;
    bool distorted = !lens->perspective;
    for (uint32_t i = lens->focal_count + 2; i < lens->param_count; i++)
        distorted |= camera->params[i] != 0;
    if (distorted)
        return FAIL(report,
                    "%s: camera %" PRIu64 " (%s) has lens distortion, and only pinhole cameras "
                    "are read. Undistort the capture with `colmap image_undistorter --image_path "
                    "PHOTOS --input_path MODEL --output_path NEW`, then use NEW",
                    model->cameras_path, camera->id, lens->name);

    for (uint32_t axis = 0; axis < 2; axis++) {
        focal[axis] = camera->params[axis % lens->focal_count];
        principal[axis] = camera->params[lens->focal_count + axis];
        if (!(focal[axis] > 0 && focal[axis] < 1e12 && fabs(principal[axis]) < 1e12))
            return FAIL(report,
                        "%s: camera %" PRIu64 " has focal length %g and principal point %g; "
                        "both must be finite, and the focal length positive",
                        model->cameras_path, camera->id, focal[axis], principal[axis]);
    }
    return true;
}
