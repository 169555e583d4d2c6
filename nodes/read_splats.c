/* The `read-splats` node. */
#include "node_support.h"
#include "shipped.h"
#include "splat_io.h"

static gr_status open_reader(gr_host *host, void *state)
{
    splat_set *splats = state;
    scene_frame frame;
    if (!node_frame(host, &frame))
        return GR_BAD_INPUT;
    gr_status status = splat_io_read(host, "path", splats);
    if (status != GR_OK)
        return status;
    uint32_t read = splats->count;
    splat_set_normalise(splats, &frame);
    io_report report = node_report(host);
    splat_warn_of_left_out(gr_host_text(host, "path"), splats->count, read, &report);

    uint32_t count = splats->count;
    gr_host_give_array(host, "means", &(gr_array){"float3", 12, 1, {count}, splats->means});
    gr_host_give_array(host, "log_scales",
                       &(gr_array){"float3", 12, 1, {count}, splats->log_scales});
    gr_host_give_array(host, "rotations", &(gr_array){"float4", 16, 1, {count}, splats->rotations});
    gr_host_give_array(host, "opacity_logits",
                       &(gr_array){"float", 4, 1, {count}, splats->opacity_logits});
    gr_host_give_array(host, "sh",
                       &(gr_array){"float4", 16, 2, {count, SPLAT_SH_FLOATS / 4}, splats->sh});
    gr_host_give_number(host, "sh_degree", splats->sh_degree);
    gr_host_give_number(host, "antialiased", splats->antialiased);
    node_give_colour(host, "background.", splats->background);
    return GR_OK;
}

static void close_reader(void *state)
{
    splat_set_free(state);
}

static const gr_field fields[] = {
    {"path", GR_FIELD_TEXT, .doc = "a PLY, compressed PLY, .splat or SPZ file"},
    SPLAT_READ_FIELDS,
    NODE_FRAME_FIELDS,
    {"means", GR_FIELD_GIVES_ITEMS, "the centres", .type = "float3"},
    {"log_scales", GR_FIELD_GIVES_ITEMS, "the logarithms of the axes' lengths", .type = "float3"},
    {"rotations", GR_FIELD_GIVES_ITEMS, "quaternions as w, x, y, z", .type = "float4"},
    {"opacity_logits", GR_FIELD_GIVES_ITEMS, "the opacities before the sigmoid", .type = "float"},
    {"sh", GR_FIELD_GIVES_ITEMS, "48 floats a splat, at coefficient * 3 + channel",
     .type = "float4"},
    {"sh_degree", GR_FIELD_GIVES_NUMBER, .doc = "the file's degree; higher coefficients are zero"},
    {"antialiased", GR_FIELD_GIVES_NUMBER, .doc = "whether the file is marked as antialiased"},
    {"background.r", GR_FIELD_GIVES_NUMBER, .doc = "red of the colour that it was trained over"},
    {"background.g", GR_FIELD_GIVES_NUMBER, .doc = "its green"},
    {"background.b", GR_FIELD_GIVES_NUMBER, .doc = "its blue"},
    {0},
};

const gr_host_node read_splats_node = {
    .name = "read-splats",
    .doc = "Reads splats from a file into normalised units.",
    .fields = fields,
    .state_size = sizeof(splat_set),
    .open = open_reader,
    .close = close_reader,
};
