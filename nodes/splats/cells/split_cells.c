/* The `split-cells` node: writes what each cell starts from, and the list for `for-each`. */
#include "common/parallel.h"
#include "formats/json/json_file.h"
#include "formats/npy/npy.h"
#include "formats/splats/splat_file.h"
#include "shipped.h"
#include "splats/cells/partition.h"
#include "util/number.h"

/* What a cell needs for each splat that it keeps: about half for that splat's state and drawing,
 * and the rest for the margin, the coarse model and the photos. */
static const double bytes_a_splat = 2048;

typedef struct splitter {
    gr_host *host;
    const char *folder;
    scene_frame frame;
    camera_list cameras;
    gr_items names;
    splat_set coarse;
    npy_array exposures; /* a row for each view, or nothing */
    scene_cell *cells;
    uint32_t count;
    size_t first;    /* of the cells whose starts are being written */
    json_t *earlier; /* the list of the run that is resumed, or NULL */
} splitter;

static bool count_cells(gr_host *host, const json_t *earlier, uint32_t *count)
{
    double splats = 0;
    if (gr_host_has(host, "cells"))
        return node_whole(host, "cells", 1, MOST_CELLS, count);
    if ((*count = (uint32_t)MIN(json_object_size(earlier), MOST_CELLS)))
        return true;
    if (!node_positive(host, "splats", &splats))
        return false;
    double needed = ceil(splats * bytes_a_splat / cell_budget(host));
    *count = (uint32_t)fmin(needed, MOST_CELLS);
    return needed <= MOST_CELLS ||
           NODE_REFUSE(host, "splats", "%.0f splats would need more than %d cells in this memory",
                       splats, MOST_CELLS);
}

static json_t *name_of(const splitter *split, uint32_t view, io_report *report)
{
    uint32_t shape[GR_MAX_RANK] = {0};
    split->names.shape(split->names.context, view, shape);
    char *name = report_calloc(report, (size_t)shape[0] + 1, 1);
    bool is_read =
        name && split->names.fill(split->host, split->names.context, view, name) == GR_OK;
    json_t *text = is_read ? gr_json_text(name) : NULL;
    free(name);
    return text;
}

static bool write_views(const splitter *split, const scene_cell *cell, const char *path,
                        io_report *report)
{
    json_t *names = json_array();
    for (uint32_t i = 0; i < cell->view_count; i++)
        gr_json_append(&names, name_of(split, cell->views[i], report));
    return json_file_write(path, names, 0, report);
}

static bool write_exposures(const splitter *split, const scene_cell *cell, const char *path,
                            io_report *report)
{
    size_t width = split->exposures.count / split->cameras.count;
    float *rows = report_calloc(report, cell->view_count, width * sizeof *rows);
    for (size_t i = 0; rows && i < cell->view_count; i++)
        memcpy(rows + i * width, split->exposures.values + cell->views[i] * width,
               width * sizeof *rows);
    bool ok = rows && npy_write(path, (npy_type){.kind = 'f', .size = sizeof *rows}, 2,
                                (uint32_t[]){cell->view_count, (uint32_t)width}, rows, report);
    free(rows);
    return ok;
}

static bool write_start(void *context, size_t index, io_report *report)
{
    const splitter *split = context;
    scene_cell *cell = &split->cells[split->first + index];
    char path[PATH_MAX];
    path_format(path, "%s/%zu.ply", split->folder, split->first + index);
    const splat_set *coarse = &split->coarse;
    splat_set start = {.antialiased = coarse->antialiased};
    memcpy(start.background, coarse->background, sizeof start.background);
    bool ok = splat_set_reserve(&start, coarse->count, report);
    for (size_t row = 0; ok && row < coarse->count; row++) {
        const float *mean = coarse->means + 3 * row;
        const double at[] = {mean[0], mean[1], mean[2]};
        if (!splat_box_holds(&cell->context, at))
            continue;
        splat_values splat = splat_set_get(coarse, row);
        cell->start_splats += splat_set_add(&start, &splat);
        cell->outer_splats += !splat_box_holds(&cell->box, at);
    }
    ok = ok && splat_file_write(path, &split->frame, &start, &(splat_write_options){0}, report);
    splat_set_free(&start);
    return ok;
}

/* Side by side, as far as the budget allows: each may hold the whole coarse model again. */
static bool write_starts(splitter *split, io_report *report)
{
    double copies = cell_budget(split->host) / (sizeof(splat_values) * (double)split->coarse.count);
    size_t most = (size_t)fmax(fmin(copies - 1, MOST_CELLS), 1);
    for (split->first = 0; split->first < split->count; split->first += most)
        if (!parallel_run(MIN(most, split->count - split->first), write_start, split, report))
            return false;
    return true;
}

static json_t *box_text(const splat_box *box, const scene_frame *frame)
{
    char sides[6][GR_NUMBER_TEXT_SIZE];
    for (size_t i = 0; i < 6; i++)
        gr_number_format_exactly(frame->origin[i % 3] +
                                     frame->unit * (i < 3 ? box->least : box->greatest)[i % 3],
                                 sides[i]);
    return json_sprintf("%s,%s,%s,%s,%s,%s", sides[0], sides[1], sides[2], sides[3], sides[4],
                        sides[5]);
}

static bool add_cell(const splitter *split, uint32_t index, json_t **list, io_report *report)
{
    const scene_cell *cell = &split->cells[index];
    char name[16], model[PATH_MAX], views[PATH_MAX], exposures[PATH_MAX];
    snprintf(name, sizeof name, "%u", index);
    path_format(model, "%s/%s.ply", split->folder, name);
    path_format(views, "%s/%s.json", split->folder, name);
    path_format(exposures, "%s/%s.npy", split->folder, name);
    if (!write_views(split, cell, views, report) ||
        (split->exposures.count && !write_exposures(split, cell, exposures, report)))
        return false;
    json_t *arguments = json_pack("{sssbsosososo}", "with", "cell", "scene.trust_model", true,
                                  "model", gr_json_text(model), "scene.only", gr_json_text(views),
                                  "cell.box", box_text(&cell->box, &split->frame), "cell.margin",
                                  gr_json_number(cell->margin * split->frame.unit));
    if (split->exposures.count)
        gr_json_set(&arguments, "cell.exposures", gr_json_text(exposures));
    double own = floor(node_number_or(split->host, "max_splats", 0) * cell->share);
    if (own > 0)
        gr_json_set(&arguments, "max_splats",
                    gr_json_number(fmax(own + cell->outer_splats, cell->start_splats)));
    gr_json_set(list, name, arguments);
    return true;
}

/* Cells that were trained in other boxes cannot be joined. */
static bool has_earlier_boxes(const splitter *split, io_report *report)
{
    static const char advice[] = "give the settings that it had, or add overwrite=true";
    if (json_object_size(split->earlier) != split->count)
        return FAIL(report, "the run to resume has %zu cells, not %u; %s",
                    json_object_size(split->earlier), split->count, advice);
    bool same = true;
    void *at = json_object_iter(split->earlier);
    for (uint32_t i = 0; same && at; i++, at = json_object_iter_next(split->earlier, at)) {
        const json_t *stored = json_object_iter_value(at);
        json_t *box = box_text(&split->cells[i].box, &split->frame);
        if (!box)
            return report_no_memory(report);
        same = json_equal(box, json_object_get(stored, "cell.box")) &&
               json_number_value(json_object_get(stored, "cell.margin")) ==
                   split->cells[i].margin * split->frame.unit;
        json_decref(box);
    }
    return same || FAIL(report, "the run to resume has other boxes or margins; %s", advice);
}

static bool write_cells(splitter *split, const char *model, double margin, const char *path,
                        io_report *report)
{
    if (!splat_file_read(model, &(splat_read_options){0}, &split->coarse, report) ||
        !(split->cells = report_calloc(report, split->count, sizeof *split->cells)))
        return false;
    splat_set_normalise(&split->coarse, &split->frame);
    bool ok = partition_scene(&split->coarse, &split->cameras, margin, split->cells, split->count,
                              report) &&
              (!split->earlier || has_earlier_boxes(split, report)) && write_starts(split, report);
    json_t *list = json_object();
    uint32_t least = UINT32_MAX, most = 0;
    for (uint32_t i = 0; ok && i < split->count; i++) {
        ok = add_cell(split, i, &list, report);
        least = MIN(least, split->cells[i].view_count);
        most = MAX(most, split->cells[i].view_count);
    }
    if (!ok) {
        json_decref(list);
        return false;
    }
    report_note(report, "%u cell%s, with %u to %u of the %u training views each", split->count,
                split->count == 1 ? "" : "s", least, most, split->cameras.count);
    return json_file_write(path, list, 0, report);
}

static bool read_exposures(splitter *split, const char *path, io_report *report)
{
    return npy_read(path, &split->exposures, report) &&
           ((split->exposures.rank && split->exposures.shape[0] == split->cameras.count) ||
            FAIL(report, "%s must have a row for each of the %u training views", path,
                 split->cameras.count));
}

static gr_status split_scene(gr_host *host, splitter *split)
{
    const char *model = NULL, *exposures = NULL;
    bool matches_exposure = false, keeps = false;
    double margin = gr_host_number(host, "margin");
    if (!node_path(host, "model", &model) || !node_path(host, "folder", &split->folder) ||
        !node_flag(host, "match_exposure", &matches_exposure) ||
        !node_path(host, "exposures", &exposures) || !node_frame(host, &split->frame) ||
        !node_flag(host, "keep", &keeps))
        return GR_BAD_INPUT;
    if (!(margin >= 0 && isfinite(margin)))
        return gr_host_fail(host, GR_BAD_INPUT, "margin", "margin must be 0 or more");
    gr_status status = sight_take_cameras(host, &split->cameras);
    if (status != GR_OK || (status = gr_host_take_items(host, "name", &split->names)) != GR_OK)
        return status;
    if (split->names.count != split->cameras.count || split->names.rank != 1 ||
        split->names.element_size != 1)
        return gr_host_fail(host, GR_BAD_INPUT, "name", "each view must have one name");
    char path[PATH_MAX];
    io_report report = node_report(host);
    path_in(path, split->folder, "cells.json");
    gr_host_give_text(host, "list", path);
    if (keeps && gr_file_is_regular(path) && !(split->earlier = json_file_read(path, &report)))
        return node_fail(host, GR_BAD_INPUT, "folder", &report);
    if (!count_cells(host, split->earlier, &split->count))
        return GR_BAD_INPUT;
    if (gr_host_follows_error(host))
        return GR_OK;
    if (!gr_host_will_run(host)) {
        report_note(&report, "the scene would get %u cell%s", split->count,
                    split->count == 1 ? "" : "s");
        return GR_OK;
    }
    if (matches_exposure && exposures && !read_exposures(split, exposures, &report))
        return node_fail(host, GR_BAD_INPUT, "exposures", &report);
    return write_cells(split, model, margin, path, &report)
               ? GR_OK
               : node_fail(host, GR_BAD_INPUT, NULL, &report);
}

static gr_status open_splitter(gr_host *host, void *state)
{
    (void)state;
    splitter split = {.host = host};
    gr_status status = split_scene(host, &split);
    for (uint32_t i = 0; split.cells && i < split.count; i++)
        free(split.cells[i].views);
    free(split.cells);
    free(split.cameras.all);
    splat_set_free(&split.coarse);
    npy_free(&split.exposures);
    json_decref(split.earlier);
    return status;
}

static const gr_field fields[] = {
    {"model", GR_FIELD_TEXT, .doc = "a coarse model of the whole scene"},
    {"exposures", GR_FIELD_TEXT, "a .npy file with the exposure of each view against that model",
     .optional = true},
    {"match_exposure", GR_FIELD_CONSTANT, "false ignores that file", .fallback = "true"},
    {"folder", GR_FIELD_TEXT, .doc = "gets each cell's N.ply, N.json and N.npy, in place of any"},
    SIGHT_FIELDS("training"),
    {"name", GR_FIELD_ITEMS, "their names", .type = "char", .element_size = 1},
    NODE_FRAME_FIELDS,
    {"cells", GR_FIELD_CONSTANT, "their number; absent: as `splats` needs in `max_vram`, or in 8G",
     .optional = true},
    {"splats", GR_FIELD_CONSTANT, .doc = "how many the whole scene is expected to get"},
    {"max_splats", GR_FIELD_CONSTANT, "of the whole scene, to share out", .optional = true},
    {"margin", GR_FIELD_CONSTANT, "the share of its width by which a cell reaches into the others",
     .fallback = "0.1"},
    {"keep", GR_FIELD_CONSTANT, "keeps the number of cells in `folder`, and refuses other boxes",
     .fallback = "false"},
    {"list", GR_FIELD_GIVES_TEXT, .doc = "the file of each cell's arguments, for `for-each`"},
    {0},
};

const gr_host_node split_cells_node = {
    .name = "split-cells",
    .doc = "Divides a scene into boxes of equal work, each with the views that see it and its part "
           "of a coarse model.",
    .fields = fields,
    .open = open_splitter,
};
