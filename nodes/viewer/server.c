/* The `view-server` node. */
#include "common/node_support.h"
#include "shipped.h"
#include "viewer/routes.h"
#include "viewer/status.h"
#include "viewer/views.h"

enum { DEFAULT_PORT = 7420, MAX_SIDE = 8192 };

static double requested_number(void *number, gr_clock clock)
{
    (void)clock;
    return *(const float *)number;
}

static void give_vector(gr_host *host, const char *name, float *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        char field[32];
        snprintf(field, sizeof field, "%s.%c", name, "xyz"[i]);
        gr_host_give_varying(host, field,
                             &(gr_varying){-FLT_MAX, FLT_MAX, numbers + i, requested_number});
    }
}

static void give_request(gr_host *host, viewer *view)
{
    frame_request *request = &view->request;
    give_vector(host, "position", request->camera.position, 3);
    give_vector(host, "forward", request->camera.forward, 3);
    give_vector(host, "down", request->camera.down, 3);
    give_vector(host, "focal", request->camera.focal, 2);
    give_vector(host, "principal", request->camera.principal, 2);
    gr_host_give_varying(host, "width",
                         &(gr_varying){1, view->most_width, request->size, requested_number});
    gr_host_give_varying(host, "height",
                         &(gr_varying){1, view->most_height, request->size + 1, requested_number});
    gr_host_give_varying(host, "wants_depth",
                         &(gr_varying){0, 1, &request->depth, requested_number});
}

static gr_status fill_optics(gr_host *host, void *context, uint32_t item, void *data)
{
    (void)host;
    memcpy(data, &((const viewer *)context)->optics[item], sizeof(splat_optics));
    return GR_OK;
}

static uint32_t select_optics(void *context, gr_clock clock)
{
    (void)clock;
    return ((const viewer *)context)->request.optics;
}

/* Adds the optics of a split's views to the list, which has room for them. */
static gr_status add_optics(gr_host *host, const char *field, const gr_items *items,
                            splat_optics *list)
{
    gr_status status = GR_OK;
    for (uint32_t item = 0; status == GR_OK && item < items->count; item++)
        status = node_read_single(host, field, items, item, list + item, sizeof *list);
    return status;
}

/* A frame from a view's place is seen through its lens, so that it lies on its photo. */
static gr_status give_optics(gr_host *host, viewer *view)
{
    gr_items views, tests;
    if (gr_host_take_items(host, "views.optics", &views) != GR_OK ||
        gr_host_take_items(host, "tests.optics", &tests) != GR_OK)
        return GR_BAD_INPUT;
    view->optics_count = views.count + tests.count;
    if (!view->optics_count)
        return GR_OK;
    io_report report = node_report(host);
    view->optics = report_calloc(&report, 1 + (size_t)view->optics_count, sizeof *view->optics);
    if (!view->optics)
        return node_fail(host, GR_FAILED, NULL, &report);
    gr_host_give_items(host, "optics",
                       &(gr_items){"Optics", sizeof(splat_optics), 1, 1 + view->optics_count, view,
                                   node_single_shape, fill_optics, .select = select_optics});
    gr_status status = add_optics(host, "views.optics", &views, view->optics + 1);
    return status == GR_OK
               ? add_optics(host, "tests.optics", &tests, view->optics + 1 + views.count)
               : status;
}

static gr_status open_server(gr_host *host, void *context)
{
    viewer *view = context;
    view->has_locks = uv_mutex_init(&view->lock) == 0 && uv_mutex_init(&view->photo_lock) == 0 &&
                      uv_cond_init(&view->changed) == 0;
    if (!view->has_locks)
        return gr_host_fail(host, GR_FAILED, NULL, "out of memory");
    view->self = view;
    view->unit = gr_host_number(host, "unit");
    uint32_t port = DEFAULT_PORT;
    bool has_port = gr_host_has(host, "port");
    /* Not short-circuited, so that every wrong setting is reported. */
    bool ok = !has_port || node_whole(host, "port", 0, UINT16_MAX, &port);
    ok &= node_whole(host, "most_width", 16, MAX_SIDE, &view->most_width);
    ok &= node_whole(host, "most_height", 16, MAX_SIDE, &view->most_height);
    ok &= node_flag(host, "hold", &view->is_static);
    view->share = gr_host_number(host, "share");
    ok &= (view->share > 0 && view->share <= 1) ||
          NODE_REFUSE(host, "share", "share must be above 0 and at most 1, not %.10g", view->share);
    if (!ok)
        return GR_BAD_INPUT;
    give_request(host, view);
    gr_host_give_array(host, "link",
                       &(gr_array){"ViewerLink", sizeof(void *), 1, {1}, &view->self});
    io_report report = node_report(host);
    if (gr_host_will_run(host) && !http_listen(&view->server, gr_host_text(host, "address"),
                                               (uint16_t)port, !has_port, &report))
        return node_fail(host, GR_BAD_INPUT, report.setting, &report);
    return give_optics(host, view);
}

gr_status viewer_find(gr_host *host, viewer **view)
{
    gr_array link;
    gr_status status = gr_host_read_item(host, "server", 0, &link);
    if (status == GR_OK)
        *view = *(viewer **)link.data;
    free(link.data);
    return status;
}

static void announce(gr_host *host, const viewer *view)
{
    const http_server *server = &view->server;
    gr_host_say(host, GR_NOTE, "the viewer is at http://%s:%u/%s/", server->host, server->port,
                server->token);
    if (!server->is_loopback)
        gr_host_say(host, GR_WARNING,
                    "other machines can reach the viewer, and its traffic is not encrypted");
    else if (getenv("SSH_CONNECTION"))
        gr_host_say(host, GR_NOTE, "on your own machine, first run: ssh -N -L %u:%s:%u %s",
                    server->port, server->host, server->port, server->machine);
    if (view->is_static)
        gr_host_say(host, GR_NOTE, "press Ctrl-C to end");
    else if (view->pause_wanted)
        gr_host_say(host, GR_NOTE, "the training begins when it is resumed there");
}

static void note_stats(viewer *view, const gr_stats *stats)
{
    view->device_bytes = stats->device_bytes;
    snprintf(view->device, sizeof view->device, "%s", stats->device);
}

static gr_status start_server(gr_host *host, void *context)
{
    viewer *view = context;
    gr_stats stats = gr_host_stats(host);
    note_stats(view, &stats);
    view->host = gr_host_keep(host);
    if (view->optics && view->optics_count != views_count(view))
        return gr_host_fail(host, GR_BAD_INPUT, NULL, "if one view has optics, all must have them");
    view->graph = gr_host_graph(host);
    view->server.handle = viewer_handle;
    view->server.context = view;
    if (!node_flag(host, "paused", &view->pause_wanted))
        return GR_BAD_INPUT;
    view->pause_wanted |= view->is_static;
    if (view->pause_wanted)
        gr_graph_request(view->graph, GR_REQUEST_PAUSE);
    io_report report = node_report(host);
    if (!http_start(&view->server, &report))
        return node_fail(host, GR_FAILED, NULL, &report);
    uv_mutex_lock(&view->lock);
    announce(host, view);
    uv_mutex_unlock(&view->lock);
    return GR_OK;
}

/* On the thread of the connection that asked. Without memory it leaves no pixels. */
static gr_status take_frame(gr_host *host, void *context)
{
    viewer *view = context;
    gr_array pixels = gr_host_array(host, "pixels");
    size_t bytes = pixels.rank == 2 ? (size_t)pixels.shape[0] * pixels.shape[1] * 4 : 0;
    view->drawn = (rgba_image){pixels.shape[1], pixels.shape[0], bytes ? malloc(bytes) : NULL};
    if (view->drawn.pixels)
        memcpy(view->drawn.pixels, pixels.data, bytes);
    view->drawn_step = gr_host_clock(host).step;
    gr_stats stats = gr_host_stats(host);
    uv_mutex_lock(&view->lock);
    note_stats(view, &stats);
    view->splats = gr_host_number(host, "splats");
    uv_mutex_unlock(&view->lock);
    return GR_OK;
}

static gr_status finish_server(gr_host *host, void *context)
{
    (void)host;
    viewer *view = context;
    view->succeeded = true;
    return GR_OK;
}

static void close_server(void *context)
{
    viewer *view = context;
    if (view->server.daemon)
        viewer_end(view, view->succeeded ? RUN_FINISHED : RUN_FAILED);
    http_stop(&view->server);
    image_free(&view->photo);
    free(view->optics);
    if (view->has_locks) {
        uv_mutex_destroy(&view->lock);
        uv_mutex_destroy(&view->photo_lock);
        uv_cond_destroy(&view->changed);
    }
}

/* clang-format off */
#define VIEW_FIELDS(group, which) \
    {group ".camera", GR_FIELD_ITEMS, "the cameras of the " which " views", .optional = true, \
     .type = "Camera", .element_size = sizeof(splat_camera)}, \
    {group ".optics", GR_FIELD_ITEMS, "the lenses that they keep", .optional = true, \
     .type = "Optics", .element_size = sizeof(splat_optics)}, \
    {group ".name", GR_FIELD_ITEMS, "their names", .optional = true, .type = "char", .element_size = 1}, \
    {group ".image", GR_FIELD_ITEMS, "their photos", .optional = true, .type = "Rgba8", .element_size = 4}
#define GIVEN(field, text) {field, GR_FIELD_GIVES_NUMBER, .doc = (text)}
/* clang-format on */

static const gr_field fields[] = {
    {"address", GR_FIELD_TEXT, "to listen on; 0.0.0.0 lets other machines in",
     .fallback = "127.0.0.1"},
    {"port", GR_FIELD_CONSTANT, "0: any that is free; absent: 7420 if that is free, else any",
     .optional = true},
    {"share", GR_FIELD_CONSTANT, "of the GPU's time that frames may take from the steps",
     .fallback = "0.06"},
    {"most_width", GR_FIELD_CONSTANT, "of a frame, in pixels", .fallback = "2560"},
    {"most_height", GR_FIELD_CONSTANT, "of a frame, in pixels", .fallback = "1440"},
    {"paused", GR_FIELD_CONSTANT, "true: the steps begin when the page resumes them",
     .fallback = "false"},
    {"hold", GR_FIELD_CONSTANT, "true: nothing is trained, and the run lasts until it is stopped",
     .fallback = "false"},
    {"title", GR_FIELD_TEXT, "of the page", .fallback = "graphrun"},
    {"unit", GR_FIELD_CONSTANT, "one normalised unit, in the units that depths are told in",
     .fallback = "1"},
    VIEW_FIELDS("views", "training"),
    VIEW_FIELDS("tests", "test"),
    {"points", GR_FIELD_ITEMS, "without views, the first camera is set up to see these",
     .optional = true, .type = "float3", .element_size = 12},
    {"pixels", GR_FIELD_INPUT, "the frame, from `pack-frame`", .type = "FramePixel",
     .element_size = 4},
    {"splats", GR_FIELD_NUMBER, .doc = "the number of splats"},
    GIVEN("width", "of the frame that is asked for"),
    GIVEN("height", "of that frame"),
    GIVEN("wants_depth", "whether it is to hold depths, not colours"),
    GIVEN("position.x", "of its camera"),
    GIVEN("position.y", ""),
    GIVEN("position.z", ""),
    GIVEN("forward.x", "the way that it looks"),
    GIVEN("forward.y", ""),
    GIVEN("forward.z", ""),
    GIVEN("down.x", "the way that the frame's rows go"),
    GIVEN("down.y", ""),
    GIVEN("down.z", ""),
    GIVEN("focal.x", "in pixels"),
    GIVEN("focal.y", ""),
    GIVEN("principal.x", "in pixels"),
    GIVEN("principal.y", ""),
    {"optics", GR_FIELD_GIVES_ITEMS, "its lens; absent if no view keeps one", .type = "Optics"},
    {"link", GR_FIELD_GIVES_ITEMS, "for `view-status` and `view-save`", .type = "ViewerLink"},
    {0},
};

const gr_host_node view_server_node = {
    .name = "view-server",
    .doc = "Serves the viewer's page, and asks for its frames. It takes `when: asked`.",
    .fields = fields,
    .state_size = sizeof(viewer),
    .open = open_server,
    .start = start_server,
    .run = take_frame,
    .finish = finish_server,
    .close = close_server,
};
