#include "splats/cells/sight.h"

#include "common/vector3.h"

gr_status sight_take_cameras(gr_host *host, camera_list *cameras)
{
    gr_items *items = &cameras->items, lenses = {0};
    gr_status status = gr_host_take_items(host, "camera", items);
    if (status != GR_OK || (status = gr_host_take_items(host, "optics", &lenses)) != GR_OK)
        return status;
    io_report report = node_report(host);
    if (!(cameras->all = report_calloc(&report, items->count, sizeof *cameras->all)))
        return node_fail(host, GR_FAILED, NULL, &report);
    for (uint32_t i = 0; status == GR_OK && i < items->count; i++) {
        sight_camera *view = &cameras->all[cameras->count++];
        splat_optics optics = {0};
        status = node_read_single(host, "camera", items, i, &view->camera, sizeof view->camera);
        if (status == GR_OK && lenses.count)
            status = node_read_single(host, "optics", &lenses, i, &optics, sizeof optics);
        view->has_lens = optics.model != 0;
    }
    return status;
}

static void to_camera(const splat_camera *camera, const double point[3], double local[3])
{
    local[0] = local[1] = local[2] = 0;
    for (size_t axis = 0; axis < 3; axis++) {
        double along = point[axis] - camera->position[axis];
        local[0] += camera->right[axis] * along;
        local[1] += camera->down[axis] * along;
        local[2] += camera->forward[axis] * along;
    }
}

/* From 0 to 1 across the picture, times the depth. */
static double across(const splat_camera *camera, const double local[3], size_t axis)
{
    return (camera->focal[axis] * local[axis] + camera->principal[axis] * local[2]) /
           camera->size[axis];
}

int sight_patch(const sight_camera *view, const float point[3])
{
    const splat_camera *camera = &view->camera;
    double local[3], u = 0, v = 0;
    to_camera(camera, (double[]){point[0], point[1], point[2]}, local);
    if (view->has_lens) {
        u = 0.5 + atan2(local[0], local[2]) / (2 * M_PI);
        v = 0.5 + atan2(local[1], hypot(local[0], local[2])) / M_PI;
    } else if (local[2] > 0) {
        u = across(camera, local, 0) / local[2];
        v = u > 0 && u < 1 ? across(camera, local, 1) / local[2] : 0;
    }
    bool inside = u > 0 && u < 1 && v > 0 && v < 1;
    return inside ? (int)(v * SIGHT_SIDE) * SIGHT_SIDE + (int)(u * SIGHT_SIDE) : -1;
}

double sight_depth(const sight_camera *view, const float point[3])
{
    double local[3];
    to_camera(&view->camera, (double[]){point[0], point[1], point[2]}, local);
    return view->has_lens ? sqrt(dot3(local, local)) : local[2];
}

bool sight_reaches_box(const sight_camera *view, const splat_box *box)
{
    /* A footprint is blurred, and only approximates the splat's projection. */
    static const double border = 0.15;
    const splat_camera *camera = &view->camera;
    unsigned all_beyond = ~0U;
    for (unsigned corner = 0; corner < 8; corner++) {
        double point[3], local[3];
        for (unsigned axis = 0; axis < 3; axis++)
            point[axis] = (corner >> axis & 1 ? box->greatest : box->least)[axis];
        to_camera(camera, point, local);
        unsigned beyond = local[2] <= 0;
        for (size_t axis = 0; axis < 2; axis++) {
            beyond = beyond << 1 | (across(camera, local, axis) < -border * local[2]);
            beyond = beyond << 1 | (across(camera, local, axis) > (1 + border) * local[2]);
        }
        all_beyond &= beyond;
    }
    return view->has_lens || !all_beyond;
}
