/* Fits the views of any source to their photos, and keeps count of what is amiss. */
#ifndef DATASET_PHOTOS_H
#define DATASET_PHOTOS_H

#include "dataset/capture.h"

/* Views that share a fault, which one warning reports. */
typedef struct view_tally {
    size_t count;
    char first[1024];
} view_tally;

typedef struct photo_findings {
    const char *cameras_path; /* the file that states the cameras' sizes */
    view_tally missing;       /* by path */
    view_tally stretched;
} photo_findings;

void view_tally_add(view_tally *views, const char *example);

/* Gives the view the size of its photo. */
bool photo_fit(capture_view *view, photo_findings *findings, io_report *report);
/* `kept` is the number of views whose photo is not counted as missing. */
void photo_warn(const photo_findings *findings, size_t kept, io_report *report);

#endif
