/* Where captures come from. A source fills in the views and points and, if asked and
 * able to, which points each view sees. */
#ifndef DATASET_SOURCE_H
#define DATASET_SOURCE_H

#include "dataset/capture.h"

/* Reads `json` or, without it, whatever the folder holds. Also sets the label. */
bool source_read(const capture_params *params, const char *json, scene_capture *capture,
                 io_report *report);

bool source_transforms(const char *path, const capture_params *params, scene_capture *capture,
                       io_report *report);
bool source_colmap(const capture_params *params, scene_capture *capture, io_report *report);
bool source_sample(const capture_params *params, scene_capture *capture, io_report *report);
/* Either output may be NULL. Depth is in the sample's own units. */
void source_sample_render(const capture_view *view, uint8_t *rgba, float *depth);

/* Changes a view's size, and its intrinsics with it. */
void view_resize(capture_view *view, uint32_t width, uint32_t height);

#endif
