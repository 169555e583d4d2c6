#include "io/splat_exports.h"
#include "shipped.h"

typedef struct writer_state {
    splat_writer file;
    splat_exports exports;
} writer_state;

static gr_status open_writer(gr_host *host, void *context)
{
    writer_state *state = context;
    gr_status status = splat_io_open_writer(host, &state->file);
    if (status != GR_OK)
        return status;
    return splat_exports_open(host, gr_host_text(host, "path"), &state->exports) ? GR_OK
                                                                                 : GR_BAD_INPUT;
}

/* Splats that are not finite are not drawn, so the loss need not have shown it. */
static bool has_diverged(const splat_set *splats)
{
    for (uint32_t i = 0; i < splats->count; i++) {
        splat_values splat = splat_set_get(splats, i);
        if (splat_is_finite(&splat))
            return false;
    }
    return splats->count > 0;
}

static gr_status write_file(gr_host *host, const void *context, const char *path)
{
    const writer_state *state = context;
    splat_set splats = state->file.metadata;
    if (!splat_io_take_inputs(host, &splats))
        return GR_BAD_INPUT;
    if (has_diverged(&splats)) {
        gr_host_diverged(host);
        return gr_host_fail(host, GR_FAILED, NULL,
                            "none of the %u splats is finite: training diverged", splats.count);
    }
    gr_status status =
        splat_io_write(host, "path", path, &state->file.frame, &splats, &state->file.options);
    return status == GR_OK ? splat_exports_write(host, &state->exports, &state->file, &splats)
                           : status;
}

static gr_status write_splats(gr_host *host, void *state)
{
    (void)state;
    return gr_host_write_later(host, gr_host_text(host, "path"), write_file);
}

static void close_writer(void *context)
{
    splat_exports_free(&((writer_state *)context)->exports);
}

static const gr_field fields[] = {
    {"path", GR_FIELD_TEXT, .doc = SPLAT_WRITE_DOC},
    SPLAT_EXPORT_FIELD,
    SPLAT_INPUT_FIELDS,
    NODE_FRAME_FIELDS,
    SPLAT_METADATA_FIELDS,
    SPLAT_WRITE_FIELDS,
    {0},
};

const gr_host_node write_splats_node = {
    .name = "write-splats",
    .doc = "Writes splats to a file, in the data set's own coordinates.",
    .fields = fields,
    .state_size = sizeof(writer_state),
    .open = open_writer,
    .run = write_splats,
    .close = close_writer,
};
