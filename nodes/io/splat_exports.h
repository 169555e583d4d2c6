/* The further formats in which a node writes a model. */
#pragma once

#include "io/splat_io.h"

typedef struct splat_exports {
    char **paths;
    size_t count;
} splat_exports;

/* For `open`: from SPLAT_EXPORT_FIELD, beside the model at `path`. Reports a wrong value as
 * GR_BAD_INPUT. */
bool splat_exports_open(gr_host *host, const char *path, splat_exports *exports);
/* Only refuses a wrong format, for a node that opens long before the one that writes them. */
bool splat_exports_check(gr_host *host);
gr_status splat_exports_write(gr_host *host, const splat_exports *exports,
                              const splat_writer *writer, const splat_set *splats);
void splat_exports_free(splat_exports *exports); /* also after a failure */

/* clang-format off */
#define SPLAT_EXPORT_FIELD \
    {"export", GR_FIELD_TEXT, "further extensions to write it with, such as \"spz,splat\"", \
     .optional = true}
/* clang-format on */
