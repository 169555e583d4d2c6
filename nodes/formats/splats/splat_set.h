/* Gaussian splats in memory, on the axes of PLY files and of the captures. */
#pragma once

#include "common/io_report.h"
#include "common/splat_types.h"

enum { SPLAT_MAX_SH_DEGREE = 3, SPLAT_SH_FLOATS = 16 * 3 };

typedef struct splat_set {
    uint32_t count;
    float *means;          /* 3 a splat */
    float *log_scales;     /* 3 */
    float *rotations;      /* 4: w, x, y, z */
    float *opacity_logits; /* 1 */
    float *sh;             /* SPLAT_SH_FLOATS, at coefficient * 3 + channel */
    uint32_t sh_degree;    /* of the file that was read; higher coefficients are zero */
    bool antialiased;
    uint8_t background[3];     /* the colour that it was trained over */
    double offset[3];          /* what the means are relative to, until they are normalised */
    scene_viewpoint viewpoint; /* as far as cameras or the user have told it */
    scene_cameras cameras;     /* those that it was trained with, if they are known */
    bool from_spz;
    bool reshaped;              /* reading blurred splats by a filter, or thickened flat ones */
    uint32_t unread_properties; /* of a PLY file's vertices, other than the normals */
} splat_set;

typedef struct splat_values {
    float mean[3], log_scale[3], rotation[4], opacity_logit, sh[SPLAT_SH_FLOATS];
} splat_values;

/* Where most of a set lies. Outliers do not count. */
typedef struct splat_extent {
    double centre[3];
    double radius; /* the median distance from the centre, or 1 where that is 0 */
} splat_extent;

/* The coefficients of one channel, without the constant one. */
static inline size_t splat_rest_count(uint32_t sh_degree)
{
    return (size_t)sh_degree * (sh_degree + 2);
}

static inline bool splat_set_has_background(const splat_set *splats)
{
    return splats->background[0] || splats->background[1] || splats->background[2];
}

/* Makes room in a set without splats. */
bool splat_set_reserve(splat_set *splats, uint32_t capacity, io_report *report);
bool splat_is_finite(const splat_values *splat);
/* Leaves out a splat that is not finite, and returns whether it was kept. */
bool splat_set_add(splat_set *splats, const splat_values *splat);
void splat_set_put(splat_set *splats, size_t index, const splat_values *splat);
splat_values splat_set_get(const splat_set *splats, size_t index);
/* Into the frame's units, leaving out what then exceeds float32. The offset becomes zero. */
void splat_set_normalise(splat_set *splats, const scene_frame *frame);
void splat_set_clear(splat_set *splats); /* frees the splats, and keeps what is said of them */
void splat_set_free(splat_set *splats);

splat_extent splat_set_extent(const splat_set *splats);
/* Whether float32 positions around the centre are too coarse for the extent. If so, `offset`
 * becomes a round number near the centre. */
bool splat_extent_needs_offset(const splat_extent *extent, double offset[3]);
/* Doubles and text can hold positions that float32 cannot. Those get an offset. */
void splat_set_keep_precision(splat_set *splats, const double *exact_means);

/* With a warning, if the file's is too high. */
void splat_limit_sh_degree(const char *path, uint32_t *degree, io_report *report);
void splat_warn_of_left_out(const char *path, uint32_t kept, uint32_t all, io_report *report);
