#include "dataset/point_cloud.h"

#include "formats/ply.h"

#include <math.h>

static uint8_t colour_level(const ply_reader *reader, int index)
{
    if (index < 0)
        return CAPTURE_GREY;
    const ply_property *property = &reader->properties[index];
    double white = property->real ? 1 : property->size == 2 ? UINT16_MAX : UINT8_MAX;
    return (uint8_t)lround(255 * fmin(fmax(reader->values[index] / white, 0), 1));
}

static bool read_points(ply_reader *reader, scene_capture *capture)
{
    const int axes[3] = {ply_find(reader, "x"), ply_find(reader, "y"), ply_find(reader, "z")};
    const int colours[3] = {ply_find(reader, "red"), ply_find(reader, "green"),
                            ply_find(reader, "blue")};
    if (axes[0] < 0 || axes[1] < 0 || axes[2] < 0)
        return FAIL(reader->report, "%s: the vertices need the properties x, y and z",
                    reader->path);
    capture->points = report_calloc(reader->report, reader->row_count, sizeof *capture->points);
    if (!capture->points)
        return false;
    for (uint32_t vertex = 0; vertex < reader->row_count; vertex++) {
        if (!ply_read_row(reader))
            return false;
        capture_point *point = &capture->points[capture->point_count];
        bool finite = true;
        for (size_t i = 0; i < 3; i++) {
            point->position[i] = reader->values[axes[i]];
            point->colour[i] = colour_level(reader, colours[i]);
            finite &= fabs(point->position[i]) < 1e18;
        }
        capture->point_count += finite;
    }
    size_t skipped = reader->row_count - capture->point_count;
    if (skipped)
        report_warning(reader->report, "%s: skipped %zu non-finite point%s", reader->path, skipped,
                       skipped == 1 ? "" : "s");
    return true;
}

bool point_cloud_read(const char *path, scene_capture *capture, io_report *report)
{
    ply_reader *reader = ply_open(path, report);
    if (!reader)
        return false;
    bool ok = read_points(reader, capture);
    ply_close(reader);
    return ok;
}
