/* A capture: posed photos and sparse points, from a folder or from the built-in sample. */
#ifndef DATASET_CAPTURE_H
#define DATASET_CAPTURE_H

#include "formats/report.h"
#include "formats/scene_frame.h"
#include "splat_types.h"

typedef struct capture_view {
    char *name;            /* the photo's relative path */
    char *photo_path;      /* NULL in the sample, or where a missing photo is allowed */
    char *mask_path;       /* or NULL */
    double rotation[3][3]; /* world to camera */
    double position[3];
    double focal[2], principal[2];
    uint32_t size[2];
} capture_view;

typedef struct capture_point {
    double position[3];
    uint8_t colour[3];
} capture_point;

/* Positions are in the data set's own coordinates. */
typedef struct scene_capture {
    capture_view *views; /* by name; at least one */
    capture_point *points;
    size_t view_count, point_count;
    scene_frame frame;
    double scale; /* the extent that learning rates and size limits refer to, normalised */
    char *label;
    bool is_sample;
} scene_capture;

typedef struct capture_params {
    const char *folder;   /* NULL: the sample */
    const char *masks;    /* a folder, inside `folder` or as given; or NULL */
    uint32_t downscale;   /* 0 counts as 1 */
    bool photos_optional; /* keep views whose photo is missing */
} capture_params;

/* Reads the model and the photos' headers, but no pixels. */
bool capture_load(const capture_params *params, scene_capture *capture, io_report *report);
void capture_free(scene_capture *capture);

/* These give normalised units, and may be called from several threads. */
splat_camera capture_camera(const scene_capture *capture, size_t index);
void capture_normalised_points(const scene_capture *capture, splat_point *points);
/* RGBA8 at the view's size. Alpha is the photo's own times the mask. */
bool capture_image(const scene_capture *capture, size_t index, uint8_t *rgba, io_report *report);
/* Camera z, or 0 for none. Only the sample has depth. */
void capture_depth(const scene_capture *capture, size_t index, float *depth);

#endif
