/* Mask files: pictures of any size in which black means ignore. */
#ifndef DATASET_MASK_H
#define DATASET_MASK_H

#include "dataset/capture.h"
#include "formats/image.h"

/* ---- mask_files.c ---- */
bool mask_is_off(const char *setting);
/* Whether a file's name alone says that it goes with a photo, and is none. */
bool mask_is_marked(const char *name);
bool mask_is_folder_name(const char *name);
/* Sets the views' masks, from `params->masks` or else from the capture, and their `alpha_path`. */
bool mask_find_all(const capture_params *params, scene_capture *capture, io_report *report);

/* ---- mask.c ---- */
/* Finds how the masks must be turned to lie on their photos. Fails if they cannot, or hide all. */
bool mask_check_all(scene_capture *capture, io_report *report);
/* Multiplies each pixel's alpha by the share of it that the view's masks keep. */
bool mask_apply(const capture_view *view, const rgba_image *image, io_report *report);

#endif
