/* Turns and stretches splats about the origin, with their shapes and their harmonics. */
#pragma once

#include "formats/splats/splat_harmonics.h"

typedef struct splat_transform {
    double linear[3][3];
    bool keeps_shapes;                                        /* it scales all directions alike */
    double harmonics[SPLAT_COEFFICIENTS][SPLAT_COEFFICIENTS]; /* new coefficients from old ones */
} splat_transform;

/* After `linear` is set. False if that flattens space, or is not finite. */
bool splat_transform_prepare(splat_transform *transform);
void splat_transform_apply(const splat_transform *transform, splat_values *splat);
void splat_transform_vector(const splat_transform *transform, double vector[3]);

/* Gives the splat the ellipsoid that three vectors span, at any angles. It changes them. */
void splat_take_shape(splat_values *splat, double axes[3][3]);
/* Of a quaternion of unit length: w, x, y, z. Row k is where it takes axis k. */
void rotation_axes(const double rotation[4], double axes[3][3]);
