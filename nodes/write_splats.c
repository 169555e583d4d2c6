/* The `write-splats` node. */
#include "formats/splat_ply.h"
#include "node_support.h"
#include "shipped.h"

typedef struct writer_state {
    scene_frame frame;
    bool antialiased;
} writer_state;

static gr_status open_writer(gr_host *host, void *context)
{
    writer_state *state = context;
    const char *path = NULL;
    bool ok = node_path(host, "path", &path) && node_frame(host, &state->frame) &&
              node_flag(host, "antialiased", &state->antialiased);
    return ok ? GR_OK : GR_BAD_INPUT;
}

static bool take_column(gr_host *host, const char *field, uint32_t rows, size_t width, float **data)
{
    gr_array array = gr_host_array(host, field);
    uint64_t floats = array.element_size / sizeof(float);
    for (uint32_t axis = 0; axis < array.rank; axis++)
        floats *= array.shape[axis];
    *data = array.data;
    if (floats == (uint64_t)rows * width)
        return true;
    gr_host_fail(host, GR_BAD_INPUT, field, "%s must hold %zu floats for each of the %u means",
                 field, width, rows);
    return false;
}

static gr_status write_file(gr_host *host, const void *context, const char *path)
{
    const writer_state *state = context;
    uint32_t count = gr_host_array(host, "means").shape[0];
    splat_set splats = {.count = count, .antialiased = state->antialiased};
    if (!take_column(host, "means", count, 3, &splats.means) ||
        !take_column(host, "log_scales", count, 3, &splats.log_scales) ||
        !take_column(host, "rotations", count, 4, &splats.rotations) ||
        !take_column(host, "opacity_logits", count, 1, &splats.opacity_logits) ||
        !take_column(host, "sh", count, SPLAT_SH_FLOATS, &splats.sh))
        return GR_BAD_INPUT;
    if (count == 0)
        gr_host_say(host, GR_WARNING, "no splat is left, so %s is empty", path);
    io_report report = node_report(host);
    if (!splat_ply_write(path, &state->frame, &splats, &report))
        return node_fail(host, GR_FAILED, "path", &report);
    return GR_OK;
}

static gr_status write_splats(gr_host *host, void *state)
{
    (void)state;
    return gr_host_write_later(host, gr_host_text(host, "path"), write_file);
}

static const gr_field fields[] = {
    {"path", GR_FIELD_TEXT, .doc = "the PLY file to write"},
    {"means", GR_FIELD_INPUT, "the centres", .type = "float3", .element_size = 12},
    {"log_scales", GR_FIELD_INPUT, "the logarithms of the axes' lengths", .type = "float3",
     .element_size = 12},
    {"rotations", GR_FIELD_INPUT, "quaternions as w, x, y, z", .type = "float4",
     .element_size = 16},
    {"opacity_logits", GR_FIELD_INPUT, "the opacities before the sigmoid", .type = "float",
     .element_size = 4},
    {"sh", GR_FIELD_INPUT, "48 floats a splat, at coefficient * 3 + channel", .type = "float4",
     .element_size = 16},
    NODE_FRAME_FIELDS,
    {"antialiased", GR_FIELD_CONSTANT, "marks the file with SplatRenderMode: mip",
     .fallback = "false"},
    {0},
};

const gr_host_node write_splats_node = {
    .name = "write-splats",
    .doc = "Writes splats to a PLY file, in the data set's own coordinates.",
    .fields = fields,
    .state_size = sizeof(writer_state),
    .open = open_writer,
    .run = write_splats,
};
