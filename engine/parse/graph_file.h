/* Graph files: reading them, `extends`, and overrides from the command line. */
#ifndef GR_PARSE_GRAPH_FILE_H
#define GR_PARSE_GRAPH_FILE_H

#include "parse/doc.h"

/* Looks in `folder`, then among the shipped graphs, but never finds the file that asks. */
const char *gr_find_graph(struct context *context, const char *name, const char *folder,
                          struct place asker);
/* Reads a graph or a composite node, merged over everything that it extends. */
struct doc *gr_read_graph_file(struct context *context, const char *path, struct place asker);
struct doc *gr_apply_override(struct context *context, struct doc *graph, const char *argument);

#endif
