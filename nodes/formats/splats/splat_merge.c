#include "formats/splats/splat_merge.h"

#include "common/neighbours.h"
#include "common/parallel.h"
#include "common/vector3.h"
#include "formats/splats/splat_edit.h"
#include "formats/splats/splat_numbers.h"
#include "formats/splats/splat_transform.h"

enum { GROUP_SPLATS = 32 }; /* the neighbours among which a splat finds its like */

/* How much a difference in colour counts against one in place, or in the logarithm of size. */
static const double colour_weight = 50;

/* ---- Two splats ---- */

typedef struct blob {
    double mean[3], covariance[3][3];
    double sh[SPLAT_SH_FLOATS];
    double weight;  /* its opacity times its area */
    bool is_merged; /* from several */
} blob;

/* As seen face on. */
static double area_of(const float log_scale[3])
{
    const float *s = log_scale;
    return exp((double)s[0] + s[1] + s[2] - fminf(fminf(s[0], s[1]), s[2]));
}

static blob blob_of(const splat_values *splat)
{
    double opacity = 1 / (1 + exp(-(double)splat->opacity_logit)), unit[4], axes[3][3];
    blob made = {.weight = fmax(opacity * area_of(splat->log_scale), FLT_MIN)};
    unit_rotation(splat->rotation, unit);
    rotation_axes(unit, axes);
    for (size_t axis = 0; axis < 3; axis++) {
        double variance = exp(2 * fmin(fmax(splat->log_scale[axis], -40), 40));
        made.mean[axis] = splat->mean[axis];
        for (size_t i = 0; i < 9; i++)
            made.covariance[i / 3][i % 3] += variance * axes[axis][i / 3] * axes[axis][i % 3];
    }
    for (size_t i = 0; i < SPLAT_SH_FLOATS; i++)
        made.sh[i] = splat->sh[i];
    return made;
}

static double spread_of(const blob *own)
{
    return own->covariance[0][0] + own->covariance[1][1] + own->covariance[2][2];
}

/* Ward's criterion, so that faint and small splats go first, and into those that are most alike. */
static double cost_of_merging(const blob *a, const blob *b)
{
    double gap = distance3(a->mean, b->mean), tint = SH_CONSTANT * distance3(a->sh, b->sh);
    double sizes = log(spread_of(a) / spread_of(b)) / 2;
    return a->weight * b->weight / (a->weight + b->weight) *
           (gap * gap / (spread_of(a) + spread_of(b)) + colour_weight * tint * tint +
            sizes * sizes);
}

/* The result has the mean and the covariance of the two together. */
static void merge(blob *a, const blob *b)
{
    double share = b->weight / (a->weight + b->weight), gap[3];
    for (size_t i = 0; i < 3; i++) {
        gap[i] = b->mean[i] - a->mean[i];
        a->mean[i] += share * gap[i];
    }
    for (size_t i = 0; i < 3; i++)
        for (size_t j = 0; j < 3; j++)
            a->covariance[i][j] = (1 - share) * (a->covariance[i][j] + share * gap[i] * gap[j]) +
                                  share * b->covariance[i][j];
    for (size_t i = 0; i < SPLAT_SH_FLOATS; i++)
        a->sh[i] += share * (b->sh[i] - a->sh[i]);
    a->weight += b->weight;
    a->is_merged = true;
}

static splat_values splat_of(const blob *own)
{
    /* Cholesky's columns span the ellipsoid. The slack keeps a flat one from having no volume. */
    double axes[3][3] = {{0}}, slack = 1e-10 * spread_of(own);
    for (size_t j = 0; j < 3; j++)
        for (size_t i = j; i < 3; i++) {
            double rest = own->covariance[i][j];
            for (size_t k = 0; k < j; k++)
                rest -= axes[k][i] * axes[k][j];
            axes[j][i] = i == j ? sqrt(fmax(rest, 0) + slack) : rest / axes[j][j];
        }
    splat_values splat = {0};
    splat_take_shape(&splat, axes);
    double opacity = own->weight / area_of(splat.log_scale);
    splat.opacity_logit = logit_of_opacity(fmin(opacity, 0.99));
    for (size_t i = 0; i < 3; i++)
        splat.mean[i] = narrow(own->mean[i]);
    for (size_t i = 0; i < SPLAT_SH_FLOATS; i++)
        splat.sh[i] = narrow(own->sh[i]);
    return splat;
}

/* ---- Groups of neighbours ---- */

typedef struct merger {
    splat_set *splats;
    located_row *members; /* each run of GROUP_SPLATS is a group */
    uint32_t *stays;      /* by row */
} merger;

typedef struct group {
    size_t count;
    blob blobs[GROUP_SPLATS];
    bool is_gone[GROUP_SPLATS];
    double costs[GROUP_SPLATS][GROUP_SPLATS];
} group;

static void weigh_pairs(group *own, size_t a, size_t others)
{
    for (size_t b = 0; b < others; b++)
        if (!own->is_gone[b])
            own->costs[a][b] = own->costs[b][a] = cost_of_merging(&own->blobs[a], &own->blobs[b]);
}

static void merge_cheapest(group *own)
{
    size_t first = 0, second = 0;
    for (size_t a = 0; a < own->count; a++)
        for (size_t b = a + 1; !own->is_gone[a] && b < own->count; b++)
            if (!own->is_gone[b] && (!second || own->costs[a][b] < own->costs[first][second])) {
                first = a;
                second = b;
            }
    merge(&own->blobs[first], &own->blobs[second]);
    own->is_gone[second] = true;
    weigh_pairs(own, first, own->count);
}

static bool halve_group(void *context, size_t index, io_report *report)
{
    (void)report;
    const merger *work = context;
    const located_row *members = work->members + index * GROUP_SPLATS;
    group own = {.count = MIN(work->splats->count - index * GROUP_SPLATS, GROUP_SPLATS)};
    for (size_t i = 0; i < own.count; i++) {
        splat_values splat = splat_set_get(work->splats, members[i].row);
        own.blobs[i] = blob_of(&splat);
        weigh_pairs(&own, i, i);
    }
    for (size_t i = 0; i < own.count / 2; i++)
        merge_cheapest(&own);
    for (size_t i = 0; i < own.count; i++) {
        work->stays[members[i].row] = !own.is_gone[i];
        if (own.is_gone[i] || !own.blobs[i].is_merged)
            continue;
        splat_values splat = splat_of(&own.blobs[i]);
        if (splat_is_finite(&splat))
            splat_set_put(work->splats, members[i].row, &splat);
    }
    return true;
}

bool splat_set_merge_half(splat_set *splats, io_report *report)
{
    size_t count = splats->count;
    merger work = {splats, report_calloc(report, count, sizeof(located_row)),
                   report_calloc(report, count, sizeof(uint32_t))};
    bool ok = work.members && work.stays;
    for (uint32_t row = 0; ok && row < count; row++) {
        memcpy(work.members[row].mean, splats->means + 3 * (size_t)row, 3 * sizeof(float));
        work.members[row].row = row;
    }
    if (ok)
        group_neighbours(work.members, count, GROUP_SPLATS);
    ok = ok && parallel_run((count + GROUP_SPLATS - 1) / GROUP_SPLATS, halve_group, &work, report);
    if (ok)
        splat_set_keep(splats, work.stays);
    free(work.members);
    free(work.stays);
    return ok;
}
