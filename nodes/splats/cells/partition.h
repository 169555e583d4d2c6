/* Divides all space into boxes of equal work, and finds the views that each needs. */
#pragma once

#include "splats/cells/sight.h"

enum { MOST_CELLS = 4096 };

/* In normalised units. */
typedef struct scene_cell {
    splat_box box;     /* the outer cells reach to infinity */
    double margin;     /* how far beyond its box it is trained in full */
    splat_box context; /* holds all that its views see */
    double share;      /* of the coarse model's splats */
    uint32_t *views;
    uint32_t view_count;
    uint32_t start_splats,
        outer_splats; /* for the caller: all that it starts with, and those outside */
} scene_cell;

/* The bytes that one run, or the joining, may take. */
static inline double cell_budget(const gr_host *host)
{
    return gr_host_max_vram(host) ? (double)gr_host_max_vram(host) : 8.0 * (1 << 30);
}

/* `margin` is a share of each cell's width. The caller frees the cells' views, also after a
 * failure. */
bool partition_scene(const splat_set *coarse, const camera_list *cameras, double margin,
                     scene_cell *cells, uint32_t count, io_report *report);
