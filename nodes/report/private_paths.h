/* A report is passed around, and must not tell where its author keeps their files. */
#ifndef NODES_REPORT_PRIVATE_PATHS_H
#define NODES_REPORT_PRIVATE_PATHS_H

/* The YAML with each absolute path cut down to ".../NAME", for the caller to free. NULL without
 * memory. */
char *without_private_paths(const char *yaml);

#endif
