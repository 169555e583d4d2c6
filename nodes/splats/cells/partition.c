#include "splats/cells/partition.h"

#include "common/parallel.h"
#include "common/statistics.h"
#include "splats/cells/box.h"

enum { MOST_SAMPLES = 1 << 16, LEAST_SAMPLES_IN_CELL = 8 };

/* A view is worth its steps to a cell that fills this much of what it shows. */
static const double least_share_of_view = 0.1;

typedef struct sample {
    float position[3];
    float key;     /* to sort by */
    uint32_t row;  /* breaks ties */
    uint32_t work; /* the number of views that it lies in */
} sample;

typedef struct partition {
    const camera_list *cameras;
    double margin;
    sample *samples;
    size_t count;
    double *values;   /* room for one of each sample */
    uint16_t *filled; /* for each view, the number of its patches that hold any sample */
    splat_box *seen;  /* for each view, around the samples in it */
    scene_cell *cells;
} partition;

static uint16_t count_patches(const camera_list *cameras, uint32_t view, const sample *samples,
                              size_t count, splat_box *seen)
{
    *seen = box_of_nothing;
    bool is_filled[SIGHT_PATCHES] = {0};
    uint16_t filled = 0;
    for (size_t i = 0; i < count; i++) {
        const float *at = samples[i].position;
        int patch = sight_patch(&cameras->all[view], at);
        if (patch >= 0)
            box_include(seen, (double[]){at[0], at[1], at[2]});
        if (patch >= 0 && !is_filled[patch]) {
            is_filled[patch] = true;
            filled++;
        }
    }
    return filled;
}

static bool weigh_sample(void *context, size_t index, io_report *report)
{
    (void)report;
    const partition *scene = context;
    sample *own = &scene->samples[index];
    for (uint32_t view = 0; view < scene->cameras->count; view++)
        own->work += sight_patch(&scene->cameras->all[view], own->position) >= 0;
    return true;
}

static bool measure_view(void *context, size_t view, io_report *report)
{
    (void)report;
    const partition *scene = context;
    scene->filled[view] = count_patches(scene->cameras, (uint32_t)view, scene->samples,
                                        scene->count, &scene->seen[view]);
    return true;
}

/* An even sample of the splats that some view sees. */
static bool take_samples(partition *scene, const splat_set *coarse, io_report *report)
{
    size_t count = MIN(coarse->count, MOST_SAMPLES);
    for (size_t i = 0; i < count; i++) {
        uint32_t row = (uint32_t)((uint64_t)i * coarse->count / count);
        scene->samples[i].row = row;
        memcpy(scene->samples[i].position, coarse->means + 3 * (size_t)row, 3 * sizeof(float));
    }
    if (!parallel_run(count, weigh_sample, scene, report))
        return false;
    for (size_t i = 0; i < count; i++)
        if (scene->samples[i].work)
            scene->samples[scene->count++] = scene->samples[i];
    return parallel_run(scene->cameras->count, measure_view, scene, report);
}

static int compare_samples(const void *left, const void *right)
{
    const sample *a = left, *b = right;
    return a->key != b->key ? (a->key > b->key) - (a->key < b->key)
                            : (a->row > b->row) - (a->row < b->row);
}

/* Cuts across the longest side, with floaters left out, so that each part has work in proportion to
 * its number of cells. */
static void divide(const partition *scene, sample *samples, size_t count, splat_box box,
                   scene_cell *cells, uint32_t cell_count)
{
    double lengths[3], total = 0;
    size_t longest = 0;
    for (size_t axis = 0; axis < 3; axis++) {
        for (size_t i = 0; i < count; i++)
            scene->values[i] = samples[i].position[axis];
        lengths[axis] = quantile(scene->values, count, 0.9) - quantile(scene->values, count, 0.1);
        longest = lengths[axis] > lengths[longest] ? axis : longest;
    }
    if (cell_count == 1) {
        *cells = (scene_cell){box, scene->margin * quantile(lengths, 3, 0.5) / 0.8,
                              .share = (double)count / (double)scene->count};
        return;
    }
    for (size_t i = 0; i < count; i++) {
        samples[i].key = samples[i].position[longest];
        total += samples[i].work;
    }
    qsort(samples, count, sizeof *samples, compare_samples);
    uint32_t first_cells = cell_count / 2;
    size_t first = 0;
    for (double work = 0; first < count && work < total * first_cells / cell_count; first++)
        work += samples[first].work;
    first = MIN(MAX(first, first_cells), count - (cell_count - first_cells));
    splat_box lower = box, upper = box;
    lower.greatest[longest] = upper.least[longest] =
        ((double)samples[first - 1].key + samples[first].key) / 2;
    divide(scene, samples, first, lower, cells, first_cells);
    divide(scene, samples + first, count - first, upper, cells + first_cells,
           cell_count - first_cells);
}

static splat_box widen(splat_box box, double margin)
{
    for (size_t axis = 0; axis < 3; axis++) {
        box.least[axis] -= margin;
        box.greatest[axis] += margin;
    }
    return box;
}

static splat_box find_context(const partition *scene, const scene_cell *cell)
{
    splat_box box = cell->box;
    for (uint32_t i = 0; i < cell->view_count; i++)
        if (scene->filled[cell->views[i]]) {
            box_include(&box, scene->seen[cell->views[i]].least);
            box_include(&box, scene->seen[cell->views[i]].greatest);
        }
    return widen(box, cell->margin);
}

static bool choose_views(void *context, size_t index, io_report *report)
{
    const partition *scene = context;
    scene_cell *cell = &scene->cells[index];
    uint32_t views = scene->cameras->count;
    sample *inside = report_calloc(report, scene->count, sizeof *inside);
    double *shares = report_calloc(report, views, sizeof *shares), best = 0;
    cell->views = report_calloc(report, views, sizeof *cell->views);
    bool ok = inside && shares && cell->views;
    splat_box box = widen(cell->box, cell->margin);
    size_t count = 0;
    for (size_t i = 0; ok && i < scene->count; i++) {
        const float *at = scene->samples[i].position;
        if (splat_box_holds(&box, (double[]){at[0], at[1], at[2]}))
            inside[count++] = scene->samples[i];
    }
    for (uint32_t view = 0; ok && view < views; view++) {
        splat_box seen;
        shares[view] = (double)count_patches(scene->cameras, view, inside, count, &seen) /
                       MAX(scene->filled[view], 1);
        best = fmax(best, shares[view]);
    }
    /* A cell that is small in every view takes those in which it is largest. */
    for (uint32_t view = 0; ok && view < views; view++)
        if (shares[view] >= fmin(least_share_of_view, best / 4))
            cell->views[cell->view_count++] = view;
    if (ok)
        cell->context = find_context(scene, cell);
    free(inside);
    free(shares);
    return ok;
}

bool partition_scene(const splat_set *coarse, const camera_list *cameras, double margin,
                     scene_cell *cells, uint32_t count, io_report *report)
{
    partition scene = {cameras,
                       margin,
                       report_calloc(report, MOST_SAMPLES, sizeof(sample)),
                       .values = report_calloc(report, MOST_SAMPLES, sizeof(double)),
                       .filled = report_calloc(report, cameras->count, sizeof(uint16_t)),
                       .seen = report_calloc(report, cameras->count, sizeof(splat_box)),
                       .cells = cells};
    bool ok = scene.samples && scene.values && scene.filled && scene.seen &&
              take_samples(&scene, coarse, report);
    if (ok && count > MAX(scene.count / LEAST_SAMPLES_IN_CELL, MIN(scene.count, 1)))
        ok = FAIL(report, "the views see %zu splats of the coarse model, too few for %u cells",
                  scene.count, count);
    if (ok)
        divide(&scene, scene.samples, scene.count,
               (splat_box){{-INFINITY, -INFINITY, -INFINITY}, {INFINITY, INFINITY, INFINITY}},
               cells, count);
    ok = ok && parallel_run(count, choose_views, &scene, report);
    free(scene.samples);
    free(scene.values);
    free(scene.filled);
    free(scene.seen);
    return ok;
}
