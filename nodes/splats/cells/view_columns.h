/* Gives a store's columns as items: one for each layer of each view. */
#pragma once

#include "splats/cells/view_layers.h"

typedef struct view_column {
    const struct view_columns *all;
    size_t column;
} view_column;

/* The caller sets the first two fields, and zeroes the rest. */
typedef struct view_columns {
    const splat_store *store;
    camera_list cameras;
    layer_list layers;
    view_column columns[STORE_COLUMNS];
} view_columns;

/* The most splats that a layer should have, to be drawn within so many bytes. */
uint32_t view_columns_fit(double budget);
/* In `open`: as means, log_scales, rotations, opacity_logits and sh, of the layer that `iteration`
 * counts, and `layers`. The cameras must follow the step. */
bool view_columns_give(gr_host *host, view_columns *views, uint32_t layer_splats,
                       io_report *report);
void view_columns_free(view_columns *views);
