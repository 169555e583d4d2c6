/* Settings and errors, as the shipped host nodes all handle them. */
#pragma once

#include "common/folder.h"
#include "common/splat_types.h"
#include "graphrun.h"

/* A report whose warnings and notes go to the host's log. */
io_report node_report(gr_host *host);
/* Passes the report's error on. Running out of memory is GR_FAILED whatever `status` says. */
gr_status node_fail(gr_host *host, gr_status status, const char *field, const io_report *report);

/* The field's number, if it has one. */
double node_number_or(const gr_host *host, const char *field, double otherwise);

/* These report a wrong value as GR_BAD_INPUT and return false. */
#define NODE_REFUSE(host, ...) (gr_host_fail(host, GR_BAD_INPUT, __VA_ARGS__), false)
bool node_positive(gr_host *host, const char *field, double *value);
bool node_whole(gr_host *host, const char *field, uint32_t least, uint32_t most, uint32_t *value);
bool node_flag(gr_host *host, const char *field, bool *value);
/* The index of the field's text among `names`, which end with NULL. Without a text it stays. */
bool node_choice(gr_host *host, const char *field, const char *const *names, unsigned *index);
bool node_path(gr_host *host, const char *field, const char **path); /* NULL without a value */
/* The same for one that is read. The saved graph.yaml then has it in full, so that it runs from
 * any folder. */
bool node_input_path(gr_host *host, const char *field, const char **path);
/* The same for a file that is written, and for a folder that is filled. */
bool node_output_path(gr_host *host, const char *field, const char **path);
bool node_output_folder(gr_host *host, const char *field, const char **path);
/* Whether the field names a new file, or one that may be replaced. */
bool node_may_write(gr_host *host, const char *field, bool overwrite);
/* The `open` of a node that needs no more than to write the file `path`. */
gr_status node_open_writer(gr_host *host, void *state);
/* For `open`: a file of a fixed name that goes into the folder of that field. */
bool node_will_write(gr_host *host, const char *field, const char *name);
/* Claims the file among the results, and opens it. A failure is reported. */
bool node_open_output(gr_host *host, const char *field, const char *path, struct atomic_file *file);
bool node_holds_text(gr_host *host, const char *field); /* an input of chars */
bool node_frame(gr_host *host, scene_frame *frame);     /* from NODE_FRAME_FIELDS */
/* The `shape` of items that are one element each. */
void node_single_shape(void *context, uint32_t item, uint32_t *shape);
/* Reads such an item of the field into so many bytes. Any other is reported as GR_BAD_INPUT. */
gr_status node_read_single(gr_host *host, const char *field, const gr_items *items, uint32_t item,
                           void *element, size_t size);
/* From NODE_COLOUR_FIELDS. `group` is "" or ends with a dot. */
bool node_colour(gr_host *host, const char *group, uint8_t levels[3]);
void node_give_colour(gr_host *host, const char *group, const uint8_t levels[3]);

/* clang-format off */
#define NODE_COLOUR_FIELDS(group, what) \
    {group ".r", GR_FIELD_CONSTANT, "red of " what ", from 0 to 1", .fallback = "0"}, \
    {group ".g", GR_FIELD_CONSTANT, "its green", .fallback = "0"}, \
    {group ".b", GR_FIELD_CONSTANT, "its blue", .fallback = "0"}

#define NODE_FRAME_FIELDS \
    {"frame.x", GR_FIELD_CONSTANT, "x of the normalised origin, in the file's coordinates", \
     .fallback = "0"}, \
    {"frame.y", GR_FIELD_CONSTANT, "y of the normalised origin", .fallback = "0"}, \
    {"frame.z", GR_FIELD_CONSTANT, "z of the normalised origin", .fallback = "0"}, \
    {"frame.unit", GR_FIELD_CONSTANT, "the length of one normalised unit, in the file's units", \
     .fallback = "1"}
/* clang-format on */
