/* What a camera can see of a scene, by its field of view alone, in normalised units. */
#pragma once

#include "common/node_support.h"
#include "formats/splats/splat_edit.h"

enum { SIGHT_SIDE = 16, SIGHT_PATCHES = SIGHT_SIDE * SIGHT_SIDE };

typedef struct sight_camera {
    splat_camera camera;
    bool has_lens; /* it keeps that, and is taken to see all round */
} sight_camera;

typedef struct camera_list {
    sight_camera *all; /* the caller frees them, also after a failure */
    uint32_t count;
    gr_items items;
} camera_list;

/* In `open`, from SIGHT_FIELDS. */
gr_status sight_take_cameras(gr_host *host, camera_list *cameras);
/* The patch of the view's picture in which a point lies, or -1. */
int sight_patch(const sight_camera *view, const float point[3]);
/* What `project` orders splats by. */
double sight_depth(const sight_camera *view, const float point[3]);
/* False only if nothing in the box can be drawn. */
bool sight_reaches_box(const sight_camera *view, const splat_box *box);

/* clang-format off */
#define SIGHT_FIELDS(views) \
    {"camera", GR_FIELD_ITEMS, "those of the " views " views", .type = "Camera", \
     .element_size = sizeof(splat_camera)}, \
    {"optics", GR_FIELD_ITEMS, "the lenses that they keep; absent: pinholes", .optional = true, \
     .type = "Optics", .element_size = sizeof(splat_optics)}
/* clang-format on */
