/* The splats of a store that a view may see. Too many for memory are divided by depth into layers,
 * whose pictures blend into the picture of all. */
#pragma once

#include "splats/cells/sight.h"
#include "splats/cells/splat_store.h"

typedef struct layer_piece {
    uint32_t chunk;
    uint32_t count; /* of its splats that lie in the layer */
} layer_piece;

typedef struct view_layer {
    const sight_camera *camera;
    uint64_t first_key, last_key; /* in the order of drawing */
    layer_piece *pieces;
    size_t piece_count;
    uint32_t splats; /* at least one */
} view_layer;

typedef struct layer_list {
    view_layer *all; /* view after view, and each one's nearest first */
    size_t count;
    uint32_t *starts; /* where each view's begin, and where the last one's end */
} layer_list;

/* Gives each camera layers of about `most` splats at most. The list begins as zeros, and the caller
 * frees it, also after a failure. */
bool layers_find(const splat_store *store, const camera_list *cameras, uint32_t most,
                 layer_list *layers, io_report *report);
bool layer_read_column(const splat_store *store, const view_layer *layer, size_t column,
                       float *values, io_report *report);
void layers_free(layer_list *layers);
