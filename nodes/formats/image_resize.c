/* Resampling: to another size with an area filter, rows first, or at single places. */
#include "formats/image.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Added to each alpha, so that a wholly transparent area keeps its plain mean colour. */
static const float least_weight = 1.0F / 1024;

/* One target pixel's extent along an axis. A source pixel is `target_count` units long and a
 * target pixel `source_count`, which makes every overlap a whole number. */
typedef struct pixel_span {
    uint64_t begin, end, source_length;
    size_t first, last; /* the source pixels that it touches */
} pixel_span;

static pixel_span span_of(uint64_t index, uint64_t source_count, uint64_t target_count)
{
    uint64_t begin = index * source_count;
    uint64_t end = begin + source_count;
    return (pixel_span){begin, end, target_count, (size_t)(begin / target_count),
                        (size_t)((end - 1) / target_count)};
}

static float share_of(const pixel_span *span, size_t source_index)
{
    uint64_t begin = source_index == span->first ? span->begin : source_index * span->source_length;
    uint64_t end =
        source_index == span->last ? span->end : (source_index + 1) * span->source_length;
    return (float)(end - begin) / (float)(span->end - span->begin);
}

static void add_row(const uint8_t *row, size_t width, float share, float *sums)
{
    for (size_t i = 0; i < 4 * width; i += 4) {
        float weight = share * ((float)row[i + 3] + least_weight);
        for (size_t channel = 0; channel < 3; channel++)
            sums[i + channel] += weight * (float)row[i + channel];
        sums[i + 3] += weight;
    }
}

static uint8_t round_level(float level)
{
    return (uint8_t)(level < 255 ? level + 0.5F : 255); /* NOLINT(bugprone-incorrect-roundings) */
}

static void store_pixel(const float total[4], uint8_t *pixel)
{
    for (size_t channel = 0; channel < 3; channel++)
        pixel[channel] = round_level(total[channel] / total[3]);
    pixel[3] = round_level(total[3]);
}

static void resolve_pixel(const float *sums, pixel_span columns, uint8_t *pixel)
{
    float total[4] = {0};
    for (size_t x = columns.first; x <= columns.last; x++) {
        float share = share_of(&columns, x);
        for (size_t channel = 0; channel < 4; channel++)
            total[channel] += share * sums[4 * x + channel];
    }
    store_pixel(total, pixel);
}

bool image_resize(const rgba_image *source, const rgba_image *target, io_report *report)
{
    size_t row_size = (size_t)source->width * 4;
    if (source->width == target->width && source->height == target->height) {
        memcpy(target->pixels, source->pixels, row_size * source->height);
        return true;
    }
    float *sums = report_calloc(report, row_size, sizeof *sums);
    if (!sums)
        return false;
    for (size_t y = 0; y < target->height; y++) {
        pixel_span rows = span_of(y, source->height, target->height);
        memset(sums, 0, row_size * sizeof *sums);
        for (size_t row = rows.first; row <= rows.last; row++)
            add_row(source->pixels + row * row_size, source->width, share_of(&rows, row), sums);
        for (size_t x = 0; x < target->width; x++)
            resolve_pixel(sums, span_of(x, source->width, target->width),
                          target->pixels + 4 * (y * target->width + x));
    }
    free(sums);
    return true;
}

void image_sample(const rgba_image *source, const double place[2], uint8_t pixel[4])
{
    const uint32_t size[2] = {source->width, source->height};
    size_t index[2][2];
    float share[2][2];
    for (size_t axis = 0; axis < 2; axis++) {
        double shifted = place[axis] + 0.5;
        uint32_t after = (uint32_t)shifted;
        index[axis][0] = after ? after - 1 : 0;
        index[axis][1] = after < size[axis] ? after : size[axis] - 1;
        share[axis][1] = (float)(shifted - after);
        share[axis][0] = 1 - share[axis][1];
    }
    float total[4] = {0};
    for (size_t y = 0; y < 2; y++)
        for (size_t x = 0; x < 2; x++)
            add_row(source->pixels + 4 * (index[1][y] * size[0] + index[0][x]), 1,
                    share[1][y] * share[0][x], total);
    store_pixel(total, pixel);
}
