/* Mask files: pictures of any size in which non-zero means keep. */
#ifndef DATASET_MASK_H
#define DATASET_MASK_H

#include "dataset/capture.h"
#include "formats/image.h"

/* Sets the `mask_path` of each view that has a mask in `params->masks`. */
bool mask_find_all(const capture_params *params, scene_capture *capture, io_report *report);
/* Multiplies each pixel's alpha by the share of it that the mask keeps. */
bool mask_apply(const char *path, const rgba_image *image, io_report *report);

#endif
