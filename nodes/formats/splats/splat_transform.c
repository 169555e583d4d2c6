#include "formats/splats/splat_transform.h"

#include "common/vector3.h"
#include "formats/splats/splat_numbers.h"

/* Dot products of unit vectors below this are the rounding of a file's floats. */
static const double square_enough = 1e-6;

void splat_transform_vector(const splat_transform *transform, double vector[3])
{
    const double old[3] = {vector[0], vector[1], vector[2]};
    for (size_t i = 0; i < 3; i++)
        vector[i] = dot3(transform->linear[i], old);
}

/* ---- Harmonics ---- */

/* The basis is orthonormal, so an entry is the integral of one function times another that is
 * turned. Four heights by Gauss's rule and seven azimuths are exact for products of degree 6. */
static void turn_harmonics(splat_transform *transform, double axes[3][3])
{
    memset(transform->harmonics, 0, sizeof transform->harmonics);
    for (int sample = 0; sample < 4 * 7; sample++) {
        double outer = sample % 2 ? 1 : -1, azimuth = 2 * M_PI * (sample >> 2) / 7;
        double z = sqrt((3 + 2 * outer * sqrt(1.2)) / 7) * (sample & 2 ? 1 : -1);
        double area = (18 - outer * sqrt(30)) / 36 * 2 * M_PI / 7, ring = sqrt(1 - z * z);
        const double seen[3] = {ring * cos(azimuth), ring * sin(azimuth), z};
        double after[SPLAT_COEFFICIENTS], before[SPLAT_COEFFICIENTS];
        splat_basis(seen, after);
        splat_basis((double[]){dot3(axes[0], seen), dot3(axes[1], seen), dot3(axes[2], seen)},
                    before);
        for (size_t i = 0; i < SPLAT_COEFFICIENTS; i++)
            for (size_t j = 0; j < SPLAT_COEFFICIENTS; j++)
                transform->harmonics[i][j] += area * after[i] * before[j];
    }
    /* So that a half-turn about an axis changes only signs. */
    for (size_t i = 0; i < SPLAT_COEFFICIENTS; i++)
        for (size_t j = 0; j < SPLAT_COEFFICIENTS; j++)
            transform->harmonics[i][j] = round(transform->harmonics[i][j] * 1e12) / 1e12;
}

/* Degrees do not mix. */
static void apply_to_harmonics(const splat_transform *transform, float sh[SPLAT_SH_FLOATS])
{
    float old[SPLAT_SH_FLOATS];
    memcpy(old, sh, sizeof old);
    for (size_t degree = 1; degree <= SPLAT_MAX_SH_DEGREE; degree++) {
        size_t first = degree * degree, end = (degree + 1) * (degree + 1);
        for (size_t i = 3 * first; i < 3 * end; i++) {
            double sum = 0;
            for (size_t j = first; j < end; j++)
                sum += transform->harmonics[i / 3][j] * old[3 * j + i % 3];
            sh[i] = narrow(sum);
        }
    }
}

bool splat_transform_prepare(splat_transform *transform)
{
    double columns[3][3], axes[3][3];
    for (size_t i = 0; i < 9; i++)
        columns[i / 3][i % 3] = transform->linear[i % 3][i / 3];
    double square = dot3(columns[0], columns[0]);
    transform->keeps_shapes = true;
    for (size_t i = 0; i < 9; i++)
        transform->keeps_shapes &=
            fabs(dot3(columns[i / 3], columns[i % 3]) / square - (i / 3 == i % 3)) < square_enough;

    /* The harmonics follow only its turn, and its mirroring if it has one. */
    unit_cross3(columns[0], columns[1], axes[2]);
    unit_cross3(axes[2], columns[0], axes[1]);
    unit_cross3(axes[1], axes[2], axes[0]);
    double height = dot3(axes[2], columns[2]);
    for (size_t i = 0; i < 3; i++)
        axes[2][i] *= copysign(1, height);
    turn_harmonics(transform, axes);
    return isnormal(height) && isnormal(square) && all_moderate(transform->linear[0], 3) &&
           all_moderate(transform->linear[1], 3) && all_moderate(transform->linear[2], 3);
}

/* ---- Shapes ---- */

void rotation_axes(const double rotation[4], double axes[3][3])
{
    const double w = rotation[0], *v = rotation + 1;
    for (size_t i = 0; i < 3; i++) {
        size_t j = (i + 1) % 3, k = (i + 2) % 3;
        axes[i][i] = 1 - 2 * (v[j] * v[j] + v[k] * v[k]);
        axes[i][j] = 2 * (v[i] * v[j] + w * v[k]);
        axes[i][k] = 2 * (v[i] * v[k] - w * v[j]);
    }
}

/* Each row of this matrix is the quaternion times one of its components. The longest is used. */
static void rotation_of_axes(double axes[3][3], float rotation[4])
{
    double trace = axes[0][0] + axes[1][1] + axes[2][2];
    float rows[4][4] = {{narrow(1 + trace)}};
    size_t longest = 0;
    for (size_t i = 0; i < 3; i++) {
        size_t j = (i + 1) % 3, k = (i + 2) % 3;
        rows[0][i + 1] = rows[i + 1][0] = narrow(axes[j][k] - axes[k][j]);
        rows[j + 1][k + 1] = rows[k + 1][j + 1] = narrow(axes[j][k] + axes[k][j]);
        rows[i + 1][i + 1] = narrow(1 + 2 * axes[i][i] - trace);
        longest = rows[i + 1][i + 1] > rows[longest][longest] ? i + 1 : longest;
    }
    double unit[4];
    unit_rotation(rows[longest], unit);
    for (size_t i = 0; i < 4; i++)
        rotation[i] = narrow(unit[i]);
}

/* Jacobi's rotations of pairs give axes at right angles that span the same ellipsoid. */
static void square_axes(double axes[3][3])
{
    for (size_t turn = 0; turn < 24; turn++) {
        double *a = axes[turn % 3], *b = axes[(turn + 1) % 3];
        if (dot3(a, b) == 0)
            continue;
        double angle = atan(2 * dot3(a, b) / (dot3(a, a) - dot3(b, b))) / 2;
        double cosine = cos(angle), sine = sin(angle);
        for (size_t i = 0; i < 3; i++) {
            double first = cosine * a[i] + sine * b[i];
            b[i] = cosine * b[i] - sine * a[i];
            a[i] = first;
        }
    }
}

/* For axes at right angles, whose lengths multiply the splat's scales. */
static void take_square_axes(splat_values *splat, double axes[3][3])
{
    for (size_t axis = 0; axis < 3; axis++) {
        double length = sqrt(dot3(axes[axis], axes[axis]));
        splat->log_scale[axis] = narrow(splat->log_scale[axis] + log(length));
        for (size_t i = 0; i < 3; i++)
            axes[axis][i] /= length;
    }
    unit_cross3(axes[0], axes[1], axes[2]); /* an ellipsoid is its own mirror image */
    rotation_of_axes(axes, splat->rotation);
}

void splat_take_shape(splat_values *splat, double axes[3][3])
{
    memset(splat->log_scale, 0, sizeof splat->log_scale);
    square_axes(axes);
    take_square_axes(splat, axes);
}

static void apply_to_shape(const splat_transform *transform, splat_values *splat)
{
    double unit[4], axes[3][3];
    unit_rotation(splat->rotation, unit);
    rotation_axes(unit, axes);
    for (size_t axis = 0; axis < 3; axis++)
        splat_transform_vector(transform, axes[axis]);
    if (transform->keeps_shapes) {
        take_square_axes(splat, axes);
        return;
    }
    for (size_t i = 0; i < 9; i++)
        axes[i / 3][i % 3] *= exp((double)splat->log_scale[i / 3]);
    splat_take_shape(splat, axes);
}

void splat_transform_apply(const splat_transform *transform, splat_values *splat)
{
    double mean[3] = {splat->mean[0], splat->mean[1], splat->mean[2]};
    splat_transform_vector(transform, mean);
    for (size_t axis = 0; axis < 3; axis++)
        splat->mean[axis] = narrow(mean[axis]);
    apply_to_shape(transform, splat);
    apply_to_harmonics(transform, splat->sh);
}
