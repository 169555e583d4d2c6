#include "splats/cells/view_columns.h"

enum { LAYERS_IN_MEMORY = 2 }; /* one is drawn while the next is read */

/* The rest is for drawing them, and for the photos. */
static const double share_for_splats = 0.25;

uint32_t view_columns_fit(double budget)
{
    double splats = share_for_splats * budget / (sizeof(float) * LAYERS_IN_MEMORY * STORE_FLOATS);
    return (uint32_t)fmin(fmax(splats, CHUNK_SPLATS), 1 << 24);
}

static void column_shape(void *context, uint32_t item, uint32_t *shape)
{
    const view_column *own = context;
    shape[0] = own->all->layers.all[item].splats;
    if (store_floats[own->column] == SPLAT_SH_FLOATS)
        shape[1] = SPLAT_SH_FLOATS / 4;
}

static gr_status fill_column(gr_host *host, void *context, uint32_t item, void *data)
{
    const view_column *own = context;
    io_report report = node_report(host);
    return layer_read_column(own->all->store, &own->all->layers.all[item], own->column, data,
                             &report)
               ? GR_OK
               : node_fail(host, GR_FAILED, NULL, &report);
}

static uint32_t view_at(const view_columns *views, gr_clock clock)
{
    const gr_items *cameras = &views->cameras.items;
    return cameras->select ? cameras->select(cameras->context, clock) : 0;
}

static uint32_t layers_of(const view_columns *views, uint32_t view)
{
    return views->layers.starts[view + 1] - views->layers.starts[view];
}

static double count_layers(void *context, gr_clock clock)
{
    const view_columns *views = context;
    return views->cameras.count ? layers_of(views, view_at(views, clock)) : 1;
}

static uint32_t select_layer(void *context, gr_clock clock)
{
    const view_columns *views = ((const view_column *)context)->all;
    if (!views->cameras.count)
        return 0;
    uint32_t view = view_at(views, clock);
    return views->layers.starts[view] + clock.iteration % layers_of(views, view);
}

static void give_column(gr_host *host, view_columns *views, size_t column)
{
    static const char *const names[] = {"means", "log_scales", "rotations", "opacity_logits", "sh"};
    static const char *const types[] = {"float3", "float3", "float4", "float", "float4"};
    uint32_t items = (uint32_t)views->layers.count;
    bool is_sh = store_floats[column] == SPLAT_SH_FLOATS;
    views->columns[column] = (view_column){views, column};
    gr_host_give_items(host, names[column],
                       &(gr_items){types[column], is_sh ? 16 : 4 * store_floats[column],
                                   is_sh ? 2 : 1, items, &views->columns[column], column_shape,
                                   fill_column, .select = select_layer});
    if (items > LAYERS_IN_MEMORY)
        gr_host_window_items(host, names[column], LAYERS_IN_MEMORY);
    gr_host_trust_items(host, names[column]);
}

bool view_columns_give(gr_host *host, view_columns *views, uint32_t layer_splats, io_report *report)
{
    if (!layers_find(views->store, &views->cameras, layer_splats, &views->layers, report))
        return false;
    uint32_t most = 1;
    for (uint32_t view = 0; view < views->cameras.count; view++)
        most = MAX(most, layers_of(views, view));
    if (most > 1)
        report_note(report, "a test view sees more than fits, so it is drawn in up to %u layers",
                    most);
    for (size_t column = 0; column < STORE_COLUMNS; column++)
        give_column(host, views, column);
    gr_host_give_varying(host, "layers", &(gr_varying){1, most, views, count_layers});
    return true;
}

void view_columns_free(view_columns *views)
{
    layers_free(&views->layers);
    free(views->cameras.all);
}
