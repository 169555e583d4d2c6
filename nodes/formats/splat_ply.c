#include "formats/splat_ply.h"

#include "formats/bytes.h"
#include "formats/number.h"
#include "formats/splat_numbers.h"

#include <fcntl.h>
#include <stdlib.h>

/* Where each group of properties starts in a row. The last three count from the end of f_rest. */
enum { MEAN = 0, NORMAL = 3, SH_DC = 6, SH_REST = 9, OPACITY = 0, SCALE = 1, ROTATION = 4 };
enum { TAIL_COLUMNS = ROTATION + 4, MAX_COLUMNS = SH_DC + SPLAT_SH_FLOATS + TAIL_COLUMNS };
enum { BLOCK_ROWS = 16384 };

static size_t tail_start(uint32_t sh_degree)
{
    return SH_REST + 3 * splat_rest_count(sh_degree);
}

static void name_column(size_t column, uint32_t sh_degree, char name[PLY_NAME_SIZE])
{
    size_t tail = tail_start(sh_degree);
    if (column < SH_DC)
        snprintf(name, PLY_NAME_SIZE, "%s%c", column < NORMAL ? "" : "n", "xyz"[column % 3]);
    else if (column < SH_REST)
        snprintf(name, PLY_NAME_SIZE, "f_dc_%zu", column - SH_DC);
    else if (column < tail)
        snprintf(name, PLY_NAME_SIZE, "f_rest_%zu", column - SH_REST);
    else if (column == tail + OPACITY)
        snprintf(name, PLY_NAME_SIZE, "opacity");
    else if (column < tail + ROTATION)
        snprintf(name, PLY_NAME_SIZE, "scale_%zu", column - tail - SCALE);
    else
        snprintf(name, PLY_NAME_SIZE, "rot_%zu", column - tail - ROTATION);
}

bool splat_ply_find_sh_degree(const ply_reader *reader, uint32_t *degree)
{
    size_t count = 0;
    for (size_t i = 0; i < reader->property_count; i++)
        count += strncmp(reader->properties[i].name, "f_rest_", 7) == 0;
    for (*degree = 0; *degree <= SPLAT_MAX_SH_DEGREE; ++*degree)
        if (count == 3 * splat_rest_count(*degree))
            return true;
    return FAIL(reader->report,
                "%s: it has %zu f_rest properties; SH degrees 0 to 3 have 0, 9, 24 or 45",
                reader->path, count);
}

/* For each column the property that holds it. Only the normals may lack one. */
static bool find_sources(const ply_reader *reader, splat_set *splats, int sources[MAX_COLUMNS])
{
    splats->unread_properties = (uint32_t)reader->property_count;
    for (size_t column = 0; column < tail_start(splats->sh_degree) + TAIL_COLUMNS; column++) {
        char name[PLY_NAME_SIZE];
        name_column(column, splats->sh_degree, name);
        sources[column] = ply_find(reader, name);
        splats->unread_properties -= sources[column] >= 0;
        if (column >= NORMAL && column < SH_DC)
            continue;
        if (sources[column] < 0)
            return FAIL(reader->report, "%s: not a PLY of 3D Gaussian splats: it has no '%s'",
                        reader->path, name);
        if (!reader->properties[sources[column]].real)
            return FAIL(reader->report, "%s: '%s' is an integer; expected float or double",
                        reader->path, name);
    }
    return true;
}

/* Files hold the higher coefficients channel by channel. */
static splat_values take_row(const double *values, const int *sources, uint32_t sh_degree)
{
    splat_values splat = {0};
    size_t rest = splat_rest_count(sh_degree);
    const int *tail = sources + tail_start(sh_degree);
    for (size_t i = 0; i < 3; i++) {
        splat.mean[i] = narrow(values[sources[MEAN + i]]);
        splat.log_scale[i] = narrow(values[tail[SCALE + i]]);
        splat.sh[i] = narrow(values[sources[SH_DC + i]]);
        for (size_t k = 0; k < rest; k++)
            splat.sh[3 * (k + 1) + i] = narrow(values[sources[SH_REST + i * rest + k]]);
    }
    for (size_t i = 0; i < 4; i++)
        splat.rotation[i] = narrow(values[tail[ROTATION + i]]);
    double logit = values[tail[OPACITY]];
    splat.opacity_logit = narrow(isinf(logit) ? copysign(SATURATED_LOGIT, logit) : logit);
    return splat;
}

/* Doubles and text can hold positions that float32 cannot. Those get an offset. */
static void keep_precision(splat_set *splats, const double *exact_means)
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

bool splat_ply_read(ply_reader *vertices, splat_set *splats)
{
    int sources[MAX_COLUMNS] = {0};
    if (!splat_ply_find_sh_degree(vertices, &splats->sh_degree) ||
        !find_sources(vertices, splats, sources) ||
        !splat_set_reserve(splats, vertices->row_count, vertices->report))
        return false;
    double *exact_means = report_calloc(vertices->report, vertices->row_count, 3 * sizeof(double));
    bool ok = exact_means != NULL;
    for (uint32_t row = 0; ok && row < vertices->row_count; row++) {
        ok = ply_read_row(vertices);
        for (size_t axis = 0; axis < 3; axis++)
            exact_means[3 * (size_t)splats->count + axis] = vertices->values[sources[MEAN + axis]];
        splat_values splat = take_row(vertices->values, sources, splats->sh_degree);
        splat_set_add(splats, &splat);
    }
    if (ok)
        keep_precision(splats, exact_means);
    free(exact_means);
    return ok;
}

void splat_ply_begin_header(const splat_export *export, bool ascii, FILE *stream)
{
    fprintf(stream, "ply\nformat %s 1.0\n", ascii ? "ascii" : "binary_little_endian");
    if (export->splats->antialiased)
        fputs("comment SplatRenderMode: mip\n", stream);
    const uint8_t *behind = export->splats->background;
    if (splat_set_has_background(export->splats))
        fprintf(stream, "comment background #%02x%02x%02x\n", behind[0], behind[1], behind[2]);
    for (size_t axis = 0; axis < 3 && export->has_offset; axis++) {
        char number[NUMBER_TEXT_SIZE];
        number_format_exactly(export->offset[axis], number);
        fprintf(stream, "comment offset%c %s\n", "xyz"[axis], number);
    }
}

/* Leaves the normals as they are. */
static void make_row(const splat_values *splat, uint32_t sh_degree, float *row)
{
    size_t rest = splat_rest_count(sh_degree);
    float *tail = row + tail_start(sh_degree);
    memcpy(row + MEAN, splat->mean, sizeof splat->mean);
    for (size_t channel = 0; channel < 3; channel++) {
        row[SH_DC + channel] = splat->sh[channel];
        for (size_t k = 0; k < rest; k++)
            row[SH_REST + channel * rest + k] = splat->sh[3 * (k + 1) + channel];
    }
    tail[OPACITY] = splat->opacity_logit;
    memcpy(tail + SCALE, splat->log_scale, sizeof splat->log_scale);
    memcpy(tail + ROTATION, splat->rotation, sizeof splat->rotation);
}

/* Nine digits tell any two floats apart. */
static void write_text_block(const float *block, size_t rows, size_t columns, FILE *stream)
{
    for (size_t i = 0; i < rows * columns; i++) {
        char number[NUMBER_TEXT_SIZE];
        number_format(block[i], number);
        fputs(number, stream);
        fputc((i + 1) % columns ? ' ' : '\n', stream);
    }
}

static void write_binary_block(float *block, size_t floats, FILE *stream)
{
    if (__BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__)
        for (size_t i = 0; i < floats; i++)
            bytes_put_little_endian_float((uint8_t *)(block + i), block[i]);
    off_t start = ftello(stream);
    fwrite(block, sizeof *block, floats, stream);
    /* Linux then starts on the disk's share, which would else all wait for the commit. */
    posix_fadvise(fileno(stream), start, (off_t)(floats * sizeof *block), POSIX_FADV_DONTNEED);
}

bool splat_ply_write(splat_export *export, FILE *stream)
{
    size_t columns = tail_start(export->sh_degree) + TAIL_COLUMNS;
    float *block = report_calloc(export->report, BLOCK_ROWS, columns * sizeof *block);
    if (!block)
        return false;
    splat_ply_begin_header(export, export->options.ascii, stream);
    fprintf(stream, "element vertex %u\n", export->count);
    for (size_t column = 0; column < columns; column++) {
        char name[PLY_NAME_SIZE];
        name_column(column, export->sh_degree, name);
        fprintf(stream, "property float %s\n", name);
    }
    fputs("end_header\n", stream);
    for (size_t row = 0; row < export->count && !ferror(stream);) {
        size_t rows = 0;
        for (; rows < BLOCK_ROWS && row < export->count; rows++) {
            splat_values splat = splat_export_get(export, row++);
            make_row(&splat, export->sh_degree, block + rows * columns);
        }
        if (export->options.ascii)
            write_text_block(block, rows, columns, stream);
        else
            write_binary_block(block, rows * columns, stream);
    }
    free(block);
    return true;
}
