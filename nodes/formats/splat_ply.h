/* Gaussian splats in the usual PLY layout. */
#ifndef FORMATS_SPLAT_PLY_H
#define FORMATS_SPLAT_PLY_H

#include "formats/report.h"
#include "formats/scene_frame.h"

#include <stdint.h>

enum { SPLAT_SH_FLOATS = 16 * 3 };

/* Splats in normalised units. */
typedef struct splat_set {
    uint32_t count;
    float *means;          /* 3 a splat */
    float *log_scales;     /* 3 */
    float *rotations;      /* 4: w, x, y, z */
    float *opacity_logits; /* 1 */
    float *sh;             /* SPLAT_SH_FLOATS, at coefficient * 3 + channel */
    uint32_t sh_degree;    /* of the file that was read; higher coefficients are zero */
    bool antialiased;
} splat_set;

/* Both leave out splats that are not finite, with a warning. Writing is always at SH degree 3. */
bool splat_ply_read(const char *path, const scene_frame *frame, splat_set *splats,
                    io_report *report);
bool splat_ply_write(const char *path, const scene_frame *frame, const splat_set *splats,
                     io_report *report);
void splat_set_free(splat_set *splats);

#endif
