#include "data/dataset/capture/ports.h"

#include "common/node_support.h"

gr_status ports_take(gr_host *host, const char *field, const scene_capture *capture, uint32_t rank,
                     gr_items *items)
{
    gr_status status = gr_host_take_items(host, field, items);
    if (!items->fill || (items->count == capture->view_count && items->rank == rank))
        return status;
    return gr_host_fail(host, GR_BAD_INPUT, field,
                        "%s must have %zu items of rank %u, one for each camera, not %u of rank %u",
                        field, capture->view_count, rank, items->count, items->rank);
}

static splat_calibration widen(const splat_camera *camera, const scene_frame *frame)
{
    splat_calibration wide = {.focal = {camera->focal[0], camera->focal[1]},
                              .principal = {camera->principal[0], camera->principal[1]}};
    for (size_t axis = 0; axis < 3; axis++) {
        wide.rotation[0][axis] = camera->right[axis];
        wide.rotation[1][axis] = camera->down[axis];
        wide.rotation[2][axis] = camera->forward[axis];
        wide.position[axis] = frame->origin[axis] + frame->unit * camera->position[axis];
    }
    return wide;
}

static gr_status read_view(gr_host *host, const gr_items *cameras, const gr_items *calibrations,
                           uint32_t item, scene_capture *capture)
{
    splat_camera camera = {0};
    gr_status status =
        node_read_single(host, "views.camera", cameras, item, &camera, sizeof camera);
    if (status != GR_OK)
        return status;
    io_report report = node_report(host);
    if (!camera.size[0] || !camera.size[1])
        return gr_host_fail(host, GR_BAD_INPUT, "views.camera", "camera %u has no pixels", item);
    if (!image_check_size("views.camera", camera.size[0], camera.size[1], &report))
        return node_fail(host, GR_BAD_INPUT, "views.camera", &report);
    splat_calibration exact = widen(&camera, &capture->frame);
    if (calibrations->fill)
        status =
            node_read_single(host, "views.calibration", calibrations, item, &exact, sizeof exact);
    capture_view *view = &capture->views[item];
    memcpy(view->rotation, exact.rotation, sizeof view->rotation);
    memcpy(view->position, exact.position, sizeof view->position);
    memcpy(view->focal, exact.focal, sizeof view->focal);
    memcpy(view->principal, exact.principal, sizeof view->principal);
    memcpy(view->size, camera.size, sizeof view->size);
    return status;
}

static gr_status read_optics(gr_host *host, scene_capture *capture)
{
    gr_items items;
    gr_status status = ports_take(host, "views.optics", capture, 1, &items);
    for (uint32_t item = 0; status == GR_OK && item < items.count; item++) {
        capture_view *view = &capture->views[item];
        splat_optics packed = {0};
        status = node_read_single(host, "views.optics", &items, item, &packed, sizeof packed);
        if (status == GR_OK && !optics_unpack(&packed, &view->optics))
            return gr_host_fail(host, GR_BAD_INPUT, "views.optics",
                                "the optics of view %u are those of no lens", item);
        view->is_wide = view->optics.lens.projection != LENS_PERSPECTIVE;
    }
    return status;
}

gr_status ports_read_cameras(gr_host *host, scene_capture *capture, gr_items *cameras)
{
    gr_status status = gr_host_take_items(host, "views.camera", cameras);
    if (status != GR_OK)
        return status;
    io_report report = node_report(host);
    capture->views = report_calloc(&report, cameras->count, sizeof *capture->views);
    if (!capture->views)
        return node_fail(host, GR_FAILED, NULL, &report);
    capture->view_count = cameras->count;
    gr_items calibrations;
    status = ports_take(host, "views.calibration", capture, 1, &calibrations);
    for (uint32_t item = 0; status == GR_OK && item < cameras->count; item++)
        status = read_view(host, cameras, &calibrations, item, capture);
    return status == GR_OK ? read_optics(host, capture) : status;
}
