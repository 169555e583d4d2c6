/* The `gather-cells` node: moves what the shares of a join have written among the results. */
#include "common/parallel.h"
#include "io/folder/results_folder.h"
#include "shipped.h"
#include "splats/cells/partition.h"
#include "splats/cells/store_export.h"
#include "splats/cells/tiles.h"
#include "util/text.h"

typedef struct gatherer {
    gr_host *host;
    splat_store store;
    splat_writer file;
    splat_exports exports;
    const char *runs, *results; /* folders */
    uint32_t cells, shares;
    bool has_tiles;
    char from[PATH_MAX]; /* the folder whose files are being moved */
} gatherer;

static bool read_outputs(gr_host *host, gatherer *gather)
{
    char path[PATH_MAX];
    if (!node_path(host, "folder", &gather->results) ||
        !node_flag(host, "tiles", &gather->has_tiles) ||
        !node_will_write(host, "folder", STORE_MODEL) ||
        !splat_exports_open(host, path_in(path, gather->results, STORE_MODEL), &gather->exports) ||
        !splat_io_write_options(host, SPLAT_MAX_SH_DEGREE, &gather->file.options))
        return false;
    gr_host_will_use(host, path_in(path, gather->results, "renders"), GR_FILLS_FOLDER);
    if (gather->has_tiles)
        gr_host_will_use(host, path_in(path, gather->results, "tiles"), GR_FILLS_FOLDER);
    return true;
}

static gr_status open_gatherer(gr_host *host, void *context)
{
    gatherer *gather = context;
    const char *store = NULL;
    if (!read_outputs(host, gather) || !node_path(host, "store", &store) ||
        !node_path(host, "runs", &gather->runs) ||
        !node_whole(host, "cells", 1, UINT32_MAX, &gather->cells) ||
        !node_whole(host, "shares", 1, MOST_SHARES, &gather->shares))
        return GR_BAD_INPUT;
    if (!store)
        return GR_OK;
    if (!gr_text_ends_with(store, ".graphrun") ||
        (gather->runs && !gr_text_ends_with(gather->runs, ".graphrun")))
        return gr_host_fail(host, GR_BAD_INPUT, NULL,
                            "store and runs must end in .graphrun, since files there are removed");
    io_report report = node_report(host);
    if (!store_open(&gather->store, store, gather->cells, &report))
        return node_fail(host, GR_BAD_INPUT, "store", &report);
    gr_host_give_number(host, "count", gather->store.count);
    gather->file.frame = gather->store.frame;
    gather->file.metadata = gather->store.metadata;
    return splat_io_take_viewpoint(host, &gather->file.metadata);
}

static bool claim(const gatherer *gather, const char *name, char path[PATH_MAX], io_report *report)
{
    return gr_host_claim_file(gather->host, path_in(path, gather->results, name)) == GR_OK ||
           FAIL(report, "the results are not gathered");
}

static bool move_file(void *context, const char *name, io_report *report)
{
    const gatherer *gather = context;
    char from[PATH_MAX], to[PATH_MAX];
    return claim(gather, name, to, report) && folder_make_parents(to, report) &&
           (gr_file_rename(path_in(from, gather->from, name), to) ||
            FAIL(report, "cannot move %s to %s: %s", from, to, strerror(errno)));
}

static bool move_all(gatherer *gather, io_report *report)
{
    char path[PATH_MAX];
    bool ok = true;
    for (uint32_t share = 0; ok && share < gather->shares; share++) {
        path_format(gather->from, "%s/%u", gather->store.folder, share);
        ok = folder_visit(gather->from, "renders", true, move_file, gather, report) &&
             folder_visit(gather->from, "tiles", true, move_file, gather, report);
    }
    if (ok && gather->has_tiles)
        ok = claim(gather, "tiles/lod-meta.json", path, report) &&
             tiles_write_index(path, gather->store.folder, gather->shares, report);
    path_format(gather->from, "%s", gather->store.folder);
    return ok && move_file(gather, STORE_MODEL, report);
}

/* Side by side, since freeing gigabytes takes seconds. What stays is tried again, and reported. */
static bool remove_cell(void *context, size_t cell, io_report *report)
{
    (void)report;
    char path[PATH_MAX];
    gr_file_remove(store_splats_path(path, ((const gatherer *)context)->store.folder, cell));
    return true;
}

/* An earlier run in this folder may have had more cells. */
static bool remove_surplus(const gatherer *gather, io_report *report)
{
    static const char *const endings[] = {"ply", "json", "npy"};
    char path[PATH_MAX];
    bool ok = true;
    for (uint32_t cell = gather->cells; ok && gather->runs && cell < MOST_CELLS; cell++) {
        ok = !gr_folder_exists(path_format(path, "%s/%u", gather->runs, cell)) ||
             results_remove(path, report);
        if (gr_file_is_regular(path_format(path, "%s/start/%u.ply", gather->runs, cell)))
            for (size_t i = 0; i < COUNT_OF(endings); i++)
                gr_file_remove(path_format(path, "%s/start/%u.%s", gather->runs, cell, endings[i]));
    }
    return ok;
}

static gr_status gather_results(gr_host *host, void *context)
{
    gatherer *gather = context;
    if (!gather->store.folder)
        return GR_OK;
    io_report report = node_report(host);
    gather->host = host;
    if (!move_all(gather, &report))
        return node_fail(host, GR_FAILED, "folder", &report);
    gr_status status = store_export(host, &gather->store, &gather->file, &gather->exports);
    if (!parallel_run(gather->cells, remove_cell, gather, &report) ||
        !folder_remove(gather->store.folder, &report) || !remove_surplus(gather, &report))
        gr_host_say(host, GR_WARNING, "%s", report.error);
    return status;
}

static void close_gatherer(void *context)
{
    gatherer *gather = context;
    free(gather->store.chunks);
    splat_exports_free(&gather->exports);
}

static const gr_field fields[] = {
    {"store", GR_FIELD_TEXT,
     "that of `join-cells`, with the shares' folders 0, 1, ...; absent: only checks the rest",
     .optional = true},
    {"runs", GR_FIELD_TEXT, "the folder of the cells' runs, which loses any beyond `cells`",
     .optional = true},
    {"cells", GR_FIELD_CONSTANT, "their number", .fallback = "1"},
    {"shares", GR_FIELD_CONSTANT, "the number of runs that joined them", .fallback = "1"},
    {"tiles", GR_FIELD_CONSTANT, "whether those wrote tiles", .fallback = "false"},
    {"folder", GR_FIELD_TEXT, .doc = "for the results"},
    SPLAT_EXPORT_FIELD,
    SPLAT_VIEWPOINT_FIELD,
    SPLAT_AXES_FIELD,
    SPLAT_WRITE_FIELDS,
    {"count", GR_FIELD_GIVES_NUMBER, .doc = "the number of splats in the whole model"},
    {0},
};

const gr_host_node gather_cells_node = {
    .name = "gather-cells",
    .doc = "Part of `large.yaml`: moves the joined model, its renders and its tiles among the "
           "results, exports it, and removes the store.",
    .fields = fields,
    .state_size = sizeof(gatherer),
    .open = open_gatherer,
    .finish = gather_results,
    .close = close_gatherer,
};
