/* Calling host nodes. */
#pragma once

#include "ir/graph.h"

/* One call of one node. */
struct gr_host {
    struct host_node *node;
    struct opening *opening; /* during `open` */
    gr_clock clock;
    gr_stats stats;
    double *numbers;                  /* by field, during `run` */
    gr_array *arrays;                 /* likewise */
    const struct host_server *shared; /* during a `run` that works in the device's memory */
    struct snapshot *snapshot;        /* during `save` */
    _Atomic gr_status status;         /* of the last error reported */
    struct {
        char *path;
        gr_file_writer *write;
    } later;
};

/* NULL if the field is not connected, and after an error. */
const struct buffer *gr_host_buffer(const gr_host *host, const char *field);
/* Calls `callback` if there is one, and makes sure that a failure has been explained. */
gr_status gr_host_call(gr_host *host, gr_status (*callback)(gr_host *, void *));
/* Writes the file that the call left for later. */
gr_status gr_host_write_postponed(gr_host *host);
gr_status gr_items_fill(const struct item_set *set, uint32_t item, void *data);
/* For an item that was filled before, and whose warnings have been given. */
gr_status gr_items_refill(const struct item_set *set, uint32_t item, void *data);
size_t gr_array_bytes(const gr_array *array);

/* ---- Folder guards ----
 * These are the host nodes that look after a folder. They are told which files the other nodes use,
 * and can so refuse a run that would overwrite a file of the user's. */

struct path_use {
    const struct host_node *node; /* NULL: the engine */
    const char *path;
    gr_path_use use;
};

/* With the uses that were noted so far. */
void gr_guards_announce(gr_graph *graph);
gr_status gr_guards_before_jobs(gr_graph *graph, const char *graph_text);
/* For any thread. A guard explains its refusal. */
gr_status gr_guards_claim_file(gr_graph *graph, const char *path);
gr_status gr_guards_conclude(gr_graph *graph);
