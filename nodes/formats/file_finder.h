/* Finds files whose names were written down on a system that ignores letter case, or that
 * stores accents apart from their letters, as macOS does. */
#ifndef FORMATS_FILE_FINDER_H
#define FORMATS_FILE_FINDER_H

#include "formats/report.h"

/* Starts as {0}, and lists each folder once. */
typedef struct file_finder {
    struct folder_listing *listings;
    size_t listing_count;
} file_finder;

/* Sets `found`, for the caller to free, to the file that the formatted path names: exactly, or else
 * in another spelling. NULL for none, which is no failure; several are. */
bool finder_find(file_finder *finder, char **found, io_report *report, const char *format, ...)
    __attribute__((format(printf, 4, 5)));
void finder_free(file_finder *finder);

#endif
