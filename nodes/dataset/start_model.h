/* A model that training starts from, held against the capture like the capture's own points. */
#ifndef DATASET_START_MODEL_H
#define DATASET_START_MODEL_H

#include "dataset/capture.h"
#include "formats/splat_file.h"

typedef struct start_model {
    scene_capture capture; /* shares all with the capture but its points, which the caller frees */
    bool is_cloud;         /* else the points are a sample of its splats */
    bool is_spz;
} start_model;

/* Refuses a model that does not lie on what the photos show, unless it is `trusted`. */
bool start_model_read(const char *path, const splat_read_options *options, bool trusted,
                      const scene_capture *capture, start_model *model, io_report *report);

#endif
