#include "io/splat_io.h"

#include "formats/number_list.h"
#include "formats/splats/spz.h"
#include "util/number.h"

static void note_offset(gr_host *host, const char *path, const double offset[3])
{
    if (offset[0] == 0 && offset[1] == 0 && offset[2] == 0)
        return;
    char texts[3][GR_NUMBER_TEXT_SIZE];
    for (size_t axis = 0; axis < 3; axis++)
        gr_number_format_exactly(offset[axis], texts[axis]);
    gr_host_say(host, GR_NOTE, "%s: positions are read relative to (%s, %s, %s)", path, texts[0],
                texts[1], texts[2]);
}

bool splat_io_on_ply_axes(gr_host *host, const char *field, bool *on_ply_axes)
{
    const char *axes = gr_host_text(host, field);
    *on_ply_axes = axes && strcasecmp(axes, "rdf") == 0;
    return !axes || *on_ply_axes || strcasecmp(axes, "rub") == 0 ||
           NODE_REFUSE(host, field, "%s must be rub or rdf, not '%s'", field, axes);
}

bool splat_io_box(gr_host *host, const char *field, splat_box *box)
{
    const char *text = gr_host_text(host, field);
    double corners[6];
    if (numbers_parse(text, corners, 6) != 6)
        return NODE_REFUSE(host, field, "a box must be two corners as x,y,z,x,y,z, not '%s'", text);
    for (size_t axis = 0; axis < 3; axis++) {
        box->least[axis] = fmin(corners[axis], corners[3 + axis]);
        box->greatest[axis] = fmax(corners[axis], corners[3 + axis]);
    }
    return true;
}

static bool crop(gr_host *host, const splat_box *box, splat_set *splats, plain_cloud *cloud)
{
    if (cloud && cloud->count)
        return NODE_REFUSE(host, "crop", "points cannot be cropped; give keep_points=false");
    splat_extent extent = splat_set_extent(splats);
    const double *centre = extent.centre, *offset = splats->offset;
    splat_set_crop(splats, box);
    return splats->count ||
           NODE_REFUSE(host, "crop",
                       "no splat lies in the box; half of them lie within %.4g of %.9g,%.9g,%.9g",
                       extent.radius, offset[0] + centre[0], offset[1] + centre[1],
                       offset[2] + centre[2]);
}

gr_status splat_io_read(gr_host *host, const char *field, splat_set *splats, plain_cloud *cloud)
{
    const char *path = NULL;
    bool use_offset = true;
    if (!node_input_path(host, field, &path) || !node_flag(host, "use_offset", &use_offset))
        return GR_BAD_INPUT;
    splat_read_options options = {.ignore_offset = !use_offset, .cloud = cloud};
    if (!splat_io_on_ply_axes(host, "spz_axes", &options.spz_on_ply_axes))
        return GR_BAD_INPUT;
    splat_box box;
    bool crops = gr_host_has(host, "crop");
    if (crops && !splat_io_box(host, "crop", &box))
        return GR_BAD_INPUT;
    io_report report = node_report(host);
    if (!splat_file_read(path, &options, splats, &report))
        return node_fail(host, GR_BAD_INPUT, field, &report);
    note_offset(host, path, splats->offset);
    return !crops || crop(host, &box, splats, cloud) ? GR_OK : GR_BAD_INPUT;
}

gr_status splat_io_take_viewpoint(gr_host *host, splat_set *splats)
{
    gr_items items;
    gr_status status = gr_host_take_items(host, "viewpoint", &items);
    if (status != GR_OK || !items.count)
        return status;
    scene_viewing viewing = {0};
    status = node_read_single(host, "viewpoint", &items, 0, &viewing, sizeof viewing);
    splats->viewpoint = viewing.start;
    splats->cameras = viewing.cameras;
    splats->cameras.count = MIN(viewing.cameras.count, SCENE_CAMERAS);
    return status;
}

static bool optional_whole(gr_host *host, const char *field, uint32_t least, uint32_t most,
                           uint32_t *value)
{
    return !gr_host_has(host, field) || node_whole(host, field, least, most, value);
}

bool splat_io_write_options(gr_host *host, uint32_t usual_sh_degree, splat_write_options *options)
{
    uint32_t sh_degree = usual_sh_degree;
    bool ok = optional_whole(host, "sh_degree", 0, SPLAT_MAX_SH_DEGREE, &sh_degree);
    options->dropped_degrees = SPLAT_MAX_SH_DEGREE - sh_degree;
    ok &= node_flag(host, "ascii", &options->ascii);
    ok &= node_whole(host, "spz_version", SPZ_OLDEST_VERSION, SPZ_NEWEST_VERSION,
                     &options->spz_version);
    ok &= optional_whole(host, "spz_sh_bits", 1, 8, &options->spz_sh_bits);
    ok &= splat_io_on_ply_axes(host, "spz_axes", &options->spz_on_ply_axes);
    return ok;
}

/* A splat under an opacity of 1/255 is never drawn, and so never learns either. */
static bool has_visible_splat(const splat_set *splats)
{
    for (uint32_t i = 0; i < splats->count; i++)
        if (!(splats->opacity_logits[i] < -logf(254)))
            return true;
    return false;
}

gr_status splat_io_write(gr_host *host, const char *field, const char *path,
                         const scene_frame *frame, const splat_set *splats,
                         const splat_write_options *options)
{
    if (gr_host_claim_file(host, path) != GR_OK)
        return GR_FAILED;
    if (!has_visible_splat(splats))
        return gr_host_fail(host, GR_FAILED, field,
                            "no splat is left that can be seen, so %s is not written", path);
    io_report report = node_report(host);
    const splat_format *format = splat_format_of_name(path, &report);
    if (!format || !splat_file_write(path, frame, splats, options, &report))
        return node_fail(host, GR_FAILED, field, &report);
    char losses[SPLAT_LOSSES_SIZE];
    splat_file_losses(format, splats, options, losses);
    if (*losses)
        gr_host_say(host, GR_NOTE, "%s loses %s", path, losses);
    return GR_OK;
}

gr_status splat_io_open_writer(gr_host *host, void *writer)
{
    splat_writer *state = writer;
    const char *path = NULL;
    if (!node_output_path(host, "path", &path) || !node_frame(host, &state->frame) ||
        !node_flag(host, "antialiased", &state->metadata.antialiased) ||
        !node_colour(host, "background.", state->metadata.background) ||
        !splat_io_write_options(host, SPLAT_MAX_SH_DEGREE, &state->options))
        return GR_BAD_INPUT;
    io_report report = node_report(host);
    return splat_format_of_name(path, &report) ? splat_io_take_viewpoint(host, &state->metadata)
                                               : node_fail(host, GR_BAD_INPUT, "path", &report);
}

static bool take_column(gr_host *host, const char *field, uint32_t rows, size_t width, float **data)
{
    gr_array array = gr_host_array(host, field);
    uint64_t floats = array.element_size / sizeof(float);
    for (uint32_t axis = 0; axis < array.rank; axis++)
        floats *= array.shape[axis];
    *data = array.data;
    return floats == (uint64_t)rows * width ||
           NODE_REFUSE(host, field, "%s must hold %zu floats for each of the %u means", field,
                       width, rows);
}

bool splat_io_take_inputs(gr_host *host, splat_set *splats)
{
    uint32_t count = gr_host_array(host, "means").shape[0];
    splats->count = count;
    splats->sh_degree = SPLAT_MAX_SH_DEGREE;
    return take_column(host, "means", count, 3, &splats->means) &&
           take_column(host, "log_scales", count, 3, &splats->log_scales) &&
           take_column(host, "rotations", count, 4, &splats->rotations) &&
           take_column(host, "opacity_logits", count, 1, &splats->opacity_logits) &&
           take_column(host, "sh", count, SPLAT_SH_FLOATS, &splats->sh);
}
