#include "formats/splat_ply.h"

#include "formats/bytes.h"
#include "formats/file.h"
#include "formats/ply.h"

#include <fcntl.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>

/* Where each group of properties starts in a row of the usual layout. */
enum {
    REST_PER_CHANNEL = 15,
    MEAN = 0,
    NORMAL = 3,
    SH_DC = 6,
    SH_REST = 9,
    OPACITY = SH_REST + 3 * REST_PER_CHANNEL,
    SCALE = OPACITY + 1,
    ROTATION = SCALE + 3,
    COLUMNS = ROTATION + 4,
};

enum { BLOCK_ROWS = 16384 };

/* Stands in for the infinite logit that converters write for an opacity of exactly 0 or 1. */
static const double saturated_logit = 20;

static void name_column(int column, char name[PLY_NAME_SIZE])
{
    if (column < SH_DC)
        snprintf(name, PLY_NAME_SIZE, "%s%c", column < NORMAL ? "" : "n", "xyz"[column % 3]);
    else if (column < SH_REST)
        snprintf(name, PLY_NAME_SIZE, "f_dc_%d", column - SH_DC);
    else if (column < OPACITY)
        snprintf(name, PLY_NAME_SIZE, "f_rest_%d", column - SH_REST);
    else if (column == OPACITY)
        snprintf(name, PLY_NAME_SIZE, "opacity");
    else if (column < ROTATION)
        snprintf(name, PLY_NAME_SIZE, "scale_%d", column - SCALE);
    else
        snprintf(name, PLY_NAME_SIZE, "rot_%d", column - ROTATION);
}

/* Files hold the higher coefficients channel by channel. */
static size_t sh_column(size_t index)
{
    size_t coefficient = index / 3;
    size_t channel = index % 3;
    return coefficient ? SH_REST + channel * REST_PER_CHANNEL + coefficient - 1 : SH_DC + channel;
}

static bool fits_float(const double row[COLUMNS])
{
    for (size_t column = 0; column < COLUMNS; column++)
        if (!(fabs(row[column]) <= FLT_MAX))
            return false;
    return true;
}

static void warn_of_left_out(const char *path, uint32_t kept, uint32_t all, io_report *report)
{
    if (kept < all)
        report_warning(report, "%s: left out %u of %u splats for values that are not finite", path,
                       all - kept, all);
}

static bool find_sh_degree(const ply_reader *reader, uint32_t *degree)
{
    uint32_t count = 0;
    for (size_t i = 0; i < reader->property_count; i++)
        count += strncmp(reader->properties[i].name, "f_rest_", 7) == 0;
    for (*degree = 0; *degree <= 3; ++*degree)
        if (count == 3 * *degree * (*degree + 2))
            return true;
    return FAIL(reader->report,
                "%s: it has %u f_rest properties; SH degrees 0 to 3 have 0, 9, 24 or 45",
                reader->path, count);
}

/* For each column the property that holds it, or -1 where it stays zero. */
static bool find_sources(const ply_reader *reader, uint32_t sh_degree, int sources[COLUMNS])
{
    if (ply_find(reader, "packed_position") >= 0)
        return FAIL(reader->report, "%s: this is a compressed PLY; convert it to a plain one",
                    reader->path);
    int stored_per_channel = (int)(sh_degree * (sh_degree + 2));
    for (int column = 0; column < COLUMNS; column++) {
        sources[column] = -1;
        int stored_as = column;
        if (column >= NORMAL && column < SH_DC)
            continue;
        if (column >= SH_REST && column < OPACITY) {
            int coefficient = (column - SH_REST) % REST_PER_CHANNEL;
            int channel = (column - SH_REST) / REST_PER_CHANNEL;
            if (coefficient >= stored_per_channel)
                continue;
            stored_as = SH_REST + channel * stored_per_channel + coefficient;
        }
        char name[PLY_NAME_SIZE];
        name_column(stored_as, name);
        sources[column] = ply_find(reader, name);
        if (sources[column] < 0)
            return FAIL(reader->report, "%s: not a PLY of 3D Gaussian splats: it has no '%s'",
                        reader->path, name);
        if (!reader->properties[sources[column]].real)
            return FAIL(reader->report, "%s: '%s' is an integer; expected float or double",
                        reader->path, name);
    }
    return true;
}

static bool allocate(splat_set *splats, size_t count, io_report *report)
{
    splats->means = report_calloc(report, count, 3 * sizeof(float));
    splats->log_scales = report_calloc(report, count, 3 * sizeof(float));
    splats->rotations = report_calloc(report, count, 4 * sizeof(float));
    splats->opacity_logits = report_calloc(report, count, sizeof(float));
    splats->sh = report_calloc(report, count, SPLAT_SH_FLOATS * sizeof(float));
    return splats->means && splats->log_scales && splats->rotations && splats->opacity_logits &&
           splats->sh;
}

static void append_row(splat_set *splats, const double row[COLUMNS])
{
    size_t index = splats->count++;
    for (size_t axis = 0; axis < 3; axis++) {
        splats->means[3 * index + axis] = (float)row[MEAN + axis];
        splats->log_scales[3 * index + axis] = (float)row[SCALE + axis];
    }
    for (size_t i = 0; i < 4; i++)
        splats->rotations[4 * index + i] = (float)row[ROTATION + i];
    splats->opacity_logits[index] = (float)row[OPACITY];
    for (size_t i = 0; i < SPLAT_SH_FLOATS; i++)
        splats->sh[SPLAT_SH_FLOATS * index + i] = (float)row[sh_column(i)];
}

static bool read_rows(ply_reader *reader, const scene_frame *frame, splat_set *splats)
{
    int sources[COLUMNS];
    if (!find_sh_degree(reader, &splats->sh_degree) ||
        !find_sources(reader, splats->sh_degree, sources) ||
        !allocate(splats, reader->vertex_count, reader->report))
        return false;
    double log_unit = log(frame->unit);
    for (uint32_t vertex = 0; vertex < reader->vertex_count; vertex++) {
        if (!ply_read_vertex(reader))
            return false;
        double row[COLUMNS];
        for (size_t column = 0; column < COLUMNS; column++)
            row[column] = sources[column] < 0 ? 0 : reader->values[sources[column]];
        for (size_t axis = 0; axis < 3; axis++) {
            row[MEAN + axis] = (row[MEAN + axis] - frame->origin[axis]) / frame->unit;
            row[SCALE + axis] -= log_unit;
        }
        if (isinf(row[OPACITY]))
            row[OPACITY] = copysign(saturated_logit, row[OPACITY]);
        if (fits_float(row))
            append_row(splats, row);
    }
    warn_of_left_out(reader->path, splats->count, reader->vertex_count, reader->report);
    return true;
}

bool splat_ply_read(const char *path, const scene_frame *frame, splat_set *splats,
                    io_report *report)
{
    *splats = (splat_set){0};
    ply_reader *reader = ply_open(path, report);
    if (!reader)
        return false;
    splats->antialiased = reader->mip;
    bool ok = read_rows(reader, frame, splats);
    ply_close(reader);
    if (!ok)
        splat_set_free(splats);
    return ok;
}

typedef struct row_maker {
    const splat_set *splats;
    const scene_frame *frame;
    double log_unit;
} row_maker;

/* C leaves it undefined to narrow what does not fit. */
static float narrow(double value)
{
    return fabs(value) <= FLT_MAX ? (float)value : NAN;
}

static void place_row(const row_maker *maker, size_t index, float mean[3], float scale[3])
{
    const splat_set *splats = maker->splats;
    for (size_t axis = 0; axis < 3; axis++) {
        mean[axis] = narrow(maker->frame->origin[axis] +
                            maker->frame->unit * splats->means[3 * index + axis]);
        scale[axis] = narrow(splats->log_scales[3 * index + axis] + maker->log_unit);
    }
}

/* Without a branch, so that compilers take several at a time. */
static inline unsigned count_not_finite(const float *values, size_t count)
{
    unsigned found = 0;
    for (size_t i = 0; i < count; i++)
        found += !(fabsf(values[i]) <= FLT_MAX);
    return found;
}

static bool is_writable(const row_maker *maker, size_t index)
{
    const splat_set *splats = maker->splats;
    float placed[6];
    place_row(maker, index, placed, placed + 3);
    return !count_not_finite(placed, 6) && !count_not_finite(splats->rotations + 4 * index, 4) &&
           isfinite(splats->opacity_logits[index]) &&
           !count_not_finite(splats->sh + SPLAT_SH_FLOATS * index, SPLAT_SH_FLOATS);
}

/* Leaves the normals as they are. */
static void make_row(const row_maker *maker, size_t index, float row[COLUMNS])
{
    const splat_set *splats = maker->splats;
    place_row(maker, index, row + MEAN, row + SCALE);
    memcpy(row + ROTATION, splats->rotations + 4 * index, 4 * sizeof(float));
    row[OPACITY] = splats->opacity_logits[index];
    const float *sh = splats->sh + SPLAT_SH_FLOATS * index;
    for (size_t channel = 0; channel < 3; channel++) {
        row[SH_DC + channel] = sh[channel];
        for (size_t k = 0; k < REST_PER_CHANNEL; k++)
            row[SH_REST + channel * REST_PER_CHANNEL + k] = sh[3 * (k + 1) + channel];
    }
    if (__BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__)
        for (size_t column = 0; column < COLUMNS; column++)
            bytes_put_little_endian_float((uint8_t *)(row + column), row[column]);
}

static void write_rows(const row_maker *maker, bool all_writable, float (*block)[COLUMNS],
                       FILE *stream)
{
    for (size_t index = 0; index < maker->splats->count && !ferror(stream);) {
        size_t rows = 0;
        for (; rows < BLOCK_ROWS && index < maker->splats->count; index++)
            if (all_writable || is_writable(maker, index))
                make_row(maker, index, block[rows++]);
        off_t start = ftello(stream);
        fwrite(block, sizeof *block, rows, stream);
        /* Linux then starts on the disk's share, which would else all wait for the commit. */
        posix_fadvise(fileno(stream), start, (off_t)(rows * sizeof *block), POSIX_FADV_DONTNEED);
    }
}

static void write_header(FILE *stream, uint32_t count, bool antialiased)
{
    fputs("ply\nformat binary_little_endian 1.0\n", stream);
    if (antialiased)
        fputs("comment SplatRenderMode: mip\n", stream);
    fprintf(stream, "element vertex %u\n", count);
    for (int column = 0; column < COLUMNS; column++) {
        char name[PLY_NAME_SIZE];
        name_column(column, name);
        fprintf(stream, "property float %s\n", name);
    }
    fputs("end_header\n", stream);
}

static void warn_if_coarse(const char *path, const scene_frame *frame, io_report *report)
{
    const double *origin = frame->origin;
    double spacing = FLT_EPSILON * fmax(fabs(origin[0]), fmax(fabs(origin[1]), fabs(origin[2])));
    if (spacing > 1e-4 * frame->unit)
        report_warning(report,
                       "%s: the scene lies so far from its origin that float32 rounds positions "
                       "by up to %.2g units, which loses detail; move the model near the origin",
                       path, spacing / 2);
}

bool splat_ply_write(const char *path, const scene_frame *frame, const splat_set *splats,
                     io_report *report)
{
    const row_maker maker = {splats, frame, log(frame->unit)};
    uint32_t count = 0;
    for (size_t index = 0; index < splats->count; index++)
        count += is_writable(&maker, index);
    warn_of_left_out(path, count, splats->count, report);
    warn_if_coarse(path, frame, report);

    float(*block)[COLUMNS] = report_calloc(report, BLOCK_ROWS, sizeof *block);
    output_file file;
    bool ok = block && output_open(&file, path, report);
    if (ok) {
        write_header(file.stream, count, splats->antialiased);
        write_rows(&maker, count == splats->count, block, file.stream);
        ok = output_commit(&file, report);
    }
    free(block);
    return ok;
}

void splat_set_free(splat_set *splats)
{
    free(splats->means);
    free(splats->log_scales);
    free(splats->rotations);
    free(splats->opacity_logits);
    free(splats->sh);
    *splats = (splat_set){0};
}
