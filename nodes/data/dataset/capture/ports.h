/* For nodes that take a capture's views from other nodes, through their ports. */
#pragma once

#include "data/dataset/capture/capture.h"
#include "graphrun.h"

/* clang-format off */
#define PORTS_CAMERA_FIELDS \
    {"views.camera", GR_FIELD_ITEMS, "the views' cameras", .type = "Camera", \
     .element_size = sizeof(splat_camera)}, \
    {"views.calibration", GR_FIELD_ITEMS, "the same in double precision, which is then used", \
     .optional = true, .type = "Calibration", .element_size = sizeof(splat_calibration)}, \
    {"views.optics", GR_FIELD_ITEMS, "the lenses that they keep; absent: none", .optional = true, \
     .type = "Optics", .element_size = sizeof(splat_optics)}, \
    {"views.revised", GR_FIELD_CONSTANT, "whether graphrun 0.1.0 decoded their photos differently", \
     .optional = true}
/* clang-format on */

/* For `open`. Gives `capture`, whose frame is set, views that have only a pose, intrinsics and
 * optics. The caller frees it, also after a failure. */
gr_status ports_read_cameras(gr_host *host, scene_capture *capture, gr_items *cameras);
/* Takes a field that has an item of this rank for each view, or no value. */
gr_status ports_take(gr_host *host, const char *field, const scene_capture *capture, uint32_t rank,
                     gr_items *items);
