/* A report is passed around, and must not tell where its author keeps their files. */
#ifndef NODES_REPORT_PRIVATE_PATHS_H
#define NODES_REPORT_PRIVATE_PATHS_H

enum { SHORT_PATH_BYTES = 512 };

/* The text itself, or for an absolute path ".../NAME" in `name`. */
const char *without_private_path(const char *text, char name[SHORT_PATH_BYTES]);
/* The YAML with that done to each value, for the caller to free. NULL without memory. */
char *without_private_paths(const char *yaml);

#endif
