/* Makes the graph's text one that runs again from the run's folder, with copies of the user's own
 * nodes beside it. */
#pragma once

#include "ir/graph.h"

/* The last step of loading. Changes `file`, and sets the graph's text. */
void gr_saved_graph_prepare(gr_graph *graph, struct doc *file);
/* While it loads. The text names the user's own nodes as the graph does, and not their copies. */
const char *gr_saved_graph_so_far(gr_graph *graph);
/* It begins with the folder's path even if that is ".", as the folder's guard expects. */
const char *gr_run_folder_path(gr_graph *graph, const char *name);
/* Reports its own failure. */
bool gr_saved_graph_write_files(gr_graph *graph);

/* After a graph that was to resume a run has been refused: the command that uses the saved one. */
void gr_resume_command_print(gr_graph *graph);
