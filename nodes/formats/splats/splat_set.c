#include "formats/splats/splat_set.h"

#include "common/statistics.h"
#include "formats/splats/splat_numbers.h"

enum { EXTENT_SAMPLES = 4096 };

/* Of a scene's size, the spacing of float32 positions from which detail is lost. */
static const double coarse_spacing = 1e-4;

bool splat_set_reserve(splat_set *splats, uint32_t capacity, io_report *report)
{
    splats->means = report_calloc(report, capacity, 3 * sizeof(float));
    splats->log_scales = report_calloc(report, capacity, 3 * sizeof(float));
    splats->rotations = report_calloc(report, capacity, 4 * sizeof(float));
    splats->opacity_logits = report_calloc(report, capacity, sizeof(float));
    splats->sh = report_calloc(report, capacity, SPLAT_SH_FLOATS * sizeof(float));
    return splats->means && splats->log_scales && splats->rotations && splats->opacity_logits &&
           splats->sh;
}

bool splat_is_finite(const splat_values *splat)
{
    return all_finite(splat->mean, 3) && all_finite(splat->log_scale, 3) &&
           all_finite(splat->rotation, 4) && isfinite(splat->opacity_logit) &&
           all_finite(splat->sh, SPLAT_SH_FLOATS);
}

void splat_set_put(splat_set *splats, size_t index, const splat_values *splat)
{
    memcpy(splats->means + 3 * index, splat->mean, sizeof splat->mean);
    memcpy(splats->log_scales + 3 * index, splat->log_scale, sizeof splat->log_scale);
    memcpy(splats->rotations + 4 * index, splat->rotation, sizeof splat->rotation);
    splats->opacity_logits[index] = splat->opacity_logit;
    memcpy(splats->sh + SPLAT_SH_FLOATS * index, splat->sh, sizeof splat->sh);
}

bool splat_set_add(splat_set *splats, const splat_values *splat)
{
    if (!splat_is_finite(splat))
        return false;
    splat_set_put(splats, splats->count++, splat);
    return true;
}

splat_values splat_set_get(const splat_set *splats, size_t index)
{
    splat_values splat;
    memcpy(splat.mean, splats->means + 3 * index, sizeof splat.mean);
    memcpy(splat.log_scale, splats->log_scales + 3 * index, sizeof splat.log_scale);
    memcpy(splat.rotation, splats->rotations + 4 * index, sizeof splat.rotation);
    splat.opacity_logit = splats->opacity_logits[index];
    memcpy(splat.sh, splats->sh + SPLAT_SH_FLOATS * index, sizeof splat.sh);
    return splat;
}

void splat_set_normalise(splat_set *splats, const scene_frame *frame)
{
    double log_unit = log(frame->unit);
    uint32_t count = splats->count;
    splats->count = 0;
    for (size_t index = 0; index < count; index++) {
        float *mean = splats->means + 3 * index;
        float *log_scale = splats->log_scales + 3 * index;
        for (size_t axis = 0; axis < 3; axis++) {
            double shift = splats->offset[axis] - frame->origin[axis];
            mean[axis] = narrow((shift + mean[axis]) / frame->unit);
            log_scale[axis] = narrow(log_scale[axis] - log_unit);
        }
        if (splats->count == index && all_finite(mean, 3) && all_finite(log_scale, 3)) {
            splats->count++; /* it is in its place already */
            continue;
        }
        splat_values splat = splat_set_get(splats, index);
        splat_set_add(splats, &splat);
    }
    memset(splats->offset, 0, sizeof splats->offset);
}

void splat_set_clear(splat_set *splats)
{
    free(splats->means);
    free(splats->log_scales);
    free(splats->rotations);
    free(splats->opacity_logits);
    free(splats->sh);
    splats->means = splats->log_scales = splats->rotations = splats->opacity_logits = splats->sh =
        NULL;
    splats->count = 0;
}

void splat_set_free(splat_set *splats)
{
    splat_set_clear(splats);
    *splats = (splat_set){0};
}

splat_extent splat_set_extent(const splat_set *splats)
{
    const float *means[EXTENT_SAMPLES];
    size_t count = 0;
    for (size_t index = 0; index < splats->count; index += splats->count / EXTENT_SAMPLES + 1)
        if (all_finite(splats->means + 3 * index, 3))
            means[count++] = splats->means + 3 * index;

    splat_extent extent;
    double values[EXTENT_SAMPLES];
    for (size_t axis = 0; axis < 3; axis++) {
        for (size_t i = 0; i < count; i++)
            values[i] = means[i][axis];
        extent.centre[axis] = count ? quantile(values, count, 0.5) : 0;
    }
    for (size_t i = 0; i < count; i++)
        values[i] = hypot(hypot(means[i][0] - extent.centre[0], means[i][1] - extent.centre[1]),
                          means[i][2] - extent.centre[2]);
    extent.radius = quantile(values, count, 0.5);
    if (!(extent.radius > 0))
        extent.radius = 1;
    return extent;
}

bool splat_extent_needs_offset(const splat_extent *extent, double offset[3])
{
    const double *centre = extent->centre;
    double spacing = FLT_EPSILON * fmax(fabs(centre[0]), fmax(fabs(centre[1]), fabs(centre[2])));
    if (spacing <= coarse_spacing * extent->radius)
        return false;
    /* A power of two, so that the offset has few digits and none of them is rounded. */
    double step = fmin(1, exp2(floor(log2(extent->radius))));
    for (size_t axis = 0; axis < 3; axis++)
        offset[axis] = centre[axis] - remainder(centre[axis], step);
    return true;
}

void splat_set_keep_precision(splat_set *splats, const double *exact_means)
{
    bool rounded = false;
    for (size_t i = 0; i < 3 * (size_t)splats->count; i++)
        rounded |= splats->means[i] != exact_means[i];
    double offset[3];
    splat_extent extent = splat_set_extent(splats);
    if (!rounded || !splat_extent_needs_offset(&extent, offset))
        return;
    for (size_t i = 0; i < 3 * (size_t)splats->count; i++)
        splats->means[i] = (float)fmax(fmin(exact_means[i] - offset[i % 3], FLT_MAX), -FLT_MAX);
    for (size_t axis = 0; axis < 3; axis++)
        splats->offset[axis] += offset[axis];
}

void splat_limit_sh_degree(const char *path, uint32_t *degree, io_report *report)
{
    if (*degree <= SPLAT_MAX_SH_DEGREE)
        return;
    report_warning(report, "%s: left out its SH coefficients of degree 4%s", path,
                   *degree > 4 ? " and above" : "");
    *degree = SPLAT_MAX_SH_DEGREE;
}

void splat_warn_of_left_out(const char *path, uint32_t kept, uint32_t all, io_report *report)
{
    if (kept < all)
        report_warning(report, "%s: left out %u of %u splats for values that are not finite", path,
                       all - kept, all);
}
