/* The `read-splats` node. */
#include "formats/splat_ply.h"
#include "node_support.h"
#include "shipped.h"

static gr_status open_reader(gr_host *host, void *state)
{
    splat_set *splats = state;
    const char *path = NULL;
    scene_frame frame;
    if (!node_path(host, "path", &path) || !node_frame(host, &frame))
        return GR_BAD_INPUT;
    io_report report = node_report(host);
    if (!splat_ply_read(path, &frame, splats, &report))
        return node_fail(host, GR_BAD_INPUT, "path", &report);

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
    return GR_OK;
}

static void close_reader(void *state)
{
    splat_set_free(state);
}

static const gr_field fields[] = {
    {"path", GR_FIELD_TEXT, .doc = "a PLY file of 3D Gaussian splats"},
    NODE_FRAME_FIELDS,
    {"means", GR_FIELD_GIVES_ITEMS, "the centres", .type = "float3"},
    {"log_scales", GR_FIELD_GIVES_ITEMS, "the logarithms of the axes' lengths", .type = "float3"},
    {"rotations", GR_FIELD_GIVES_ITEMS, "quaternions as w, x, y, z", .type = "float4"},
    {"opacity_logits", GR_FIELD_GIVES_ITEMS, "the opacities before the sigmoid", .type = "float"},
    {"sh", GR_FIELD_GIVES_ITEMS, "48 floats a splat, at coefficient * 3 + channel",
     .type = "float4"},
    {"sh_degree", GR_FIELD_GIVES_NUMBER, .doc = "the file's degree; higher coefficients are zero"},
    {"antialiased", GR_FIELD_GIVES_NUMBER, .doc = "whether the file says SplatRenderMode: mip"},
    {0},
};

const gr_host_node read_splats_node = {
    .name = "read-splats",
    .doc = "Reads splats from a PLY file into normalised units.",
    .fields = fields,
    .state_size = sizeof(splat_set),
    .open = open_reader,
    .close = close_reader,
};
