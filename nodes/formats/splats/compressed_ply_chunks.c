#include "formats/splats/compressed_ply_chunks.h"

#include "common/neighbours.h"
#include "formats/splats/compressed_ply_layout.h"
#include "formats/splats/splat_numbers.h"

/* A chunk is too wide if it is this many times as wide as a clump of that many of its splats. */
enum { DEFAULT_SPREAD = 32, CLUMP_SPLATS = 16 };
/* Padding may add these rows, and a share of all. The spread that is allowed grows until it does.
 */
enum { FREE_PADDING = 16 * CHUNK_SPLATS, PADDING_DIVISOR = 32 };
/* A base colour further than this from grey would take the precision of its chunk's others. */
static const double glaring_colour = 4;

typedef struct chunk_former {
    float centre[3]; /* of the scene */
    double radius;
    double spread;
    uint32_t *rows; /* those placed so far, with their padding */
    size_t count;
    size_t padding_left;
} chunk_former;

static double distance(const float a[3], const float b[3])
{
    double longest = 0;
    for (size_t axis = 0; axis < 3; axis++)
        longest = MAX(fabs((double)a[axis] - b[axis]), longest);
    return longest;
}

static double clump_radius(const located_row *rows, size_t count, const located_row *centre)
{
    double nearest[CLUMP_SPLATS];
    for (size_t k = 0; k < CLUMP_SPLATS; k++)
        nearest[k] = INFINITY;
    for (size_t i = 0; i < count; i++) {
        double apart = distance(rows[i].mean, centre->mean);
        for (size_t k = CLUMP_SPLATS; k-- > 0 && apart < nearest[k];) {
            if (k + 1 < CLUMP_SPLATS)
                nearest[k + 1] = nearest[k];
            nearest[k] = apart;
        }
    }
    return nearest[CLUMP_SPLATS - 1];
}

/* The splat that needs the finest positions, and the length that it must resolve: that of its
 * clump, or for a lone splat its distance from the scene, but no less than its own size. */
static const located_row *find_finest(const chunk_former *former, const located_row *rows,
                                      size_t count, double *length)
{
    const located_row *neediest = rows;
    *length = INFINITY;
    for (size_t i = 0; i < count; i++) {
        double own = fmax(distance(rows[i].mean, former->centre), former->radius);
        if (i % (CLUMP_SPLATS / 2) == 0)
            own = fmin(own, clump_radius(rows, count, &rows[i]));
        own = fmax(own, rows[i].size);
        if (own < *length) {
            *length = own;
            neediest = &rows[i];
        }
    }
    return neediest;
}

/* Places one chunk, and moves the outliers in it to `outliers`, which may be `rows` or lie
 * before them. Returns how many those are. */
static size_t place_chunk(chunk_former *former, const located_row *rows, size_t count,
                          located_row *outliers)
{
    double length = 0;
    const located_row centre = *find_finest(former, rows, count, &length);
    bool spoilt = false;
    for (size_t i = 0; i < count; i++)
        spoilt |= distance(rows[i].mean, centre.mean) > former->spread * length;
    size_t moved = 0;
    for (size_t i = 0; i < count; i++)
        if (spoilt && distance(rows[i].mean, centre.mean) > former->spread / 2 * length)
            outliers[moved++] = rows[i];
        else
            former->rows[former->count++] = rows[i].row;
    return moved;
}

static bool pad_chunk(chunk_former *former)
{
    for (; former->count % CHUNK_SPLATS; former->count++) {
        if (former->padding_left == 0)
            return false;
        former->padding_left--;
        former->rows[former->count] = former->rows[former->count - 1];
    }
    return true;
}

/* The outliers of all chunks form further ones. False if that takes too much padding. */
static bool place_all(chunk_former *former, located_row *rows, size_t count)
{
    while (count) {
        /* The smaller a chunk's box, the finer its positions. */
        group_neighbours(rows, count, CHUNK_SPLATS);
        size_t outliers = 0;
        for (size_t first = 0; first < count; first += CHUNK_SPLATS) {
            if (!pad_chunk(former))
                return false;
            size_t members = MIN(count - first, CHUNK_SPLATS);
            outliers += place_chunk(former, rows + first, members, rows + outliers);
        }
        count = outliers;
    }
    return true;
}

/* Each kind has chunks of its own. Far splats would also mislead the halving of the scene. */
typedef enum splat_kind { ORDINARY, FAR, GLARING, KINDS } splat_kind;

static size_t locate(const chunk_former *former, const splat_export *export, splat_kind wanted,
                     located_row *rows)
{
    size_t count = 0;
    for (size_t i = 0; i < export->count; i++) {
        splat_values splat = splat_export_get(export, i);
        float log_size = -INFINITY;
        splat_kind kind =
            distance(splat.mean, former->centre) > former->spread * former->radius ? FAR : ORDINARY;
        for (size_t k = 0; k < 3; k++) {
            log_size = fmaxf(log_size, splat.log_scale[k]);
            if (SH_CONSTANT * fabsf(splat.sh[k]) > glaring_colour && isfinite(former->spread))
                kind = GLARING;
        }
        /* The least size keeps splats in one place from needing endless precision. */
        if (kind == wanted)
            rows[count++] = (located_row){{splat.mean[0], splat.mean[1], splat.mean[2]},
                                          fmaxf(expf(log_size), FLT_MIN),
                                          .row = export->rows[i]};
    }
    return count;
}

bool compressed_ply_form_chunks(splat_export *export)
{
    size_t padding = FREE_PADDING + export->count / PADDING_DIVISOR;
    padding = MIN(padding, UINT32_MAX - export->count);
    located_row *rows = report_calloc(export->report, export->count, sizeof *rows);
    splat_extent scene = splat_export_extent(export);
    chunk_former former = {
        .radius = scene.radius,
        .spread = DEFAULT_SPREAD,
        .rows = report_calloc(export->report, export->count + padding, sizeof *former.rows)};
    for (size_t axis = 0; axis < 3; axis++)
        former.centre[axis] = narrow(scene.centre[axis]);
    bool ok = rows && former.rows;
    for (bool placed = !ok; !placed;) {
        former.count = 0;
        former.padding_left = padding;
        placed = true;
        for (splat_kind kind = ORDINARY; placed && kind < KINDS; kind++)
            placed = place_all(&former, rows, locate(&former, export, kind, rows));
        former.spread *= former.spread / 8;
    }
    free(rows);
    free(ok ? export->rows : former.rows);
    if (ok) {
        export->rows = former.rows;
        export->count = (uint32_t)former.count;
    }
    return ok;
}
