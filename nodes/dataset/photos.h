/* Finds the photos of any source's views, fits the views to them, and keeps count of what is amiss.
 */
#ifndef DATASET_PHOTOS_H
#define DATASET_PHOTOS_H

#include "dataset/capture.h"
#include "formats/file_finder.h"

enum { PHOTO_DEEPEST_FOLDER = 3 }; /* how far down photos are usually counted */

/* Views that share a fault, which one warning reports. */
typedef struct view_tally {
    size_t count;
    char first[1024];
} view_tally;

typedef struct photo_findings {
    const capture_params *params;
    const char *cameras_path; /* the file that states the cameras' sizes */
    file_finder finder;       /* the source frees it */
    view_tally missing;       /* by path */
    view_tally stretched;
    view_tally reduced, misfit; /* copies in images_N that are used, and that are not; by path */
} photo_findings;

void view_tally_add(view_tally *views, const char *example);

/* The file that a path means, absolute or below the capture's folder, where it may lack its
 * extension. Sets `found` as finder_find does. */
bool photo_find_file(photo_findings *findings, const char *path, char **found, io_report *report);
/* Sets the view's `photo_path`, if there is a photo, and `is_reduced`. `full_size` becomes that of
 * the photo before any downscaling. */
bool photo_find(photo_findings *findings, const char *path, capture_view *view,
                uint32_t full_size[2], io_report *report);
/* Gives the view the size of its photo. */
bool photo_fit(capture_view *view, photo_findings *findings, io_report *report);
/* `kept` is the number of views whose photo is not counted as missing. */
void photo_warn(const photo_findings *findings, size_t kept, io_report *report);
/* Counts files by their extensions, down to `depth` folders below this one. */
size_t photo_count(const char *folder, int depth);

#endif
