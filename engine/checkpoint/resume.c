#include "checkpoint/resume.h"

#include "checkpoint/earlier_run.h"
#include "checkpoint/match.h"
#include "util/path.h"

#include <strings.h>

static const struct source *read_in(struct context *context, const char *folder, const char *name)
{
    const char *path = gr_path_join(&context->arena, folder, name);
    return gr_file_exists(path) ? gr_source_read(&context->arena, path, MAX_MANIFEST_BYTES) : NULL;
}

/* Without a record if there is no run.json, and without a graph if graph.yaml was changed. */
static struct earlier_run read_run(const struct checkpoints *checkpoints, const char *folder)
{
    struct context *context = &checkpoints->runner->graph->context;
    const struct source *file = read_in(context, folder, "run.json");
    const struct source *text = read_in(context, folder, "graph.yaml");
    json_error_t error;
    struct earlier_run run = {context, checkpoints->provenance, folder, .path = folder};
    if (file && !(run.json = gr_context_parse_json(context, file->text, file->size, &error)))
        gr_diag_fatal(
            context, "syntax",
            (struct location){file, (uint32_t)MAX(error.line, 0), (uint32_t)MAX(error.column, 0)},
            "not valid JSON: %s", error.text);
    if (text && gr_text_equal(gr_text_hash(&context->arena, text->text),
                              gr_json_get_text(json_object_get(run.json, "xxh3"), "graph")))
        run.graph = gr_doc_parse(context, text);
    return run;
}

/* Nodes open before the one that gives the run's folder, so this goes by the graph's parameters. A
 * damaged run.json is reported later, if the run needs it. */
uint32_t gr_host_resumed_revision(const gr_host *host, const char *field, uint32_t otherwise)
{
    gr_graph *graph = host->node->graph;
    struct context *context = &graph->context;
    const struct doc *params = gr_doc_get(graph->file, "params");
    const char *resume = gr_doc_text(params, "resume");
    const char *folder = gr_doc_text(params, "out");
    if (!host->opening || !folder || !resume ||
        (strcasecmp(resume, "true") != 0 && !gr_text_equal(resume, "1")))
        return otherwise;
    const struct source *file = read_in(context, folder, "run.json");
    const json_t *set = gr_provenance_find_data(
        graph, file ? gr_context_parse_json(context, file->text, file->size, NULL) : NULL,
        gr_text_format(&context->arena, "%s.%s", host->node->name, field));
    return set ? gr_uint_saturate(json_number_value(json_object_get(set, "revision"))) : otherwise;
}

static bool has_other_kernels(const struct earlier_run *run)
{
    return !gr_earlier_run_is_other_release(run) &&
           !gr_text_equal(gr_json_get_text(json_object_get(run->json, "xxh3"), "shaders"),
                          run->now->shaders_hash);
}

static void leave_as_it_is(struct checkpoints *checkpoints, const struct earlier_run *run)
{
    gr_log_print(run->context->library.log, GR_NOTE, "finished-before", NOWHERE,
                 "the run in %s has finished already, and is left as it is", run->folder);
    checkpoints->finished_before = true;
}

static void leave_finished_run(struct checkpoints *checkpoints, const struct earlier_run *run)
{
    const char *changed =
        run->graph ? gr_earlier_run_changed_work(run) : "its graph.yaml is no longer as it ran";
    if (!changed && run->now->graph->ops.count && has_other_kernels(run))
        changed = "its kernels were different";
    if (changed)
        gr_diag_fatal(run->context, "other-graph", NOWHERE,
                      "%s holds the results of another run: %s; add overwrite=true to replace them",
                      run->folder, changed);
    leave_as_it_is(checkpoints, run);
}

void gr_resume_find_finished(struct checkpoints *checkpoints)
{
    gr_graph *graph = checkpoints->runner->graph;
    const struct earlier_run run = read_run(checkpoints, graph->files.finished_folder);
    if (run.graph && gr_text_equal(gr_json_get_text(run.json, "status"), "finished") &&
        gr_earlier_run_is_repeated(&run) && !has_other_kernels(&run))
        leave_as_it_is(checkpoints, &run);
}

/* Of the newest checkpoint that is intact and finite, or 0. */
static uint32_t find_finite_step(struct checkpoints *checkpoints, struct list paths)
{
    struct context *context = &checkpoints->runner->graph->context;
    struct stored_checkpoint *stored = &checkpoints->resumed;
    for (uint32_t i = paths.count; i-- > 0;)
        if (gr_checkpoint_read(context, paths.items[i], stored) == CHECKPOINT_INTACT &&
            !stored->snapshot.not_finite)
            return stored->snapshot.step;
    return 0;
}

/* Takes the newest that is intact, if there is one. */
static bool find_checkpoint(struct checkpoints *checkpoints)
{
    struct context *context = &checkpoints->runner->graph->context;
    struct stored_checkpoint *stored = &checkpoints->resumed;
    struct list paths = gr_checkpoint_folder_list(&context->arena, checkpoints->folder);
    for (uint32_t i = paths.count; i-- > 0;) {
        enum health health = gr_checkpoint_read(context, paths.items[i], stored);
        checkpoints->finite_step = health == CHECKPOINT_INTACT ? stored->snapshot.step : 0;
        if (health == CHECKPOINT_INTACT && stored->snapshot.not_finite) {
            /* Only one at a time is held in memory, so this one is read again. */
            checkpoints->finite_step =
                find_finite_step(checkpoints, (struct list){paths.items, i, i});
            health = gr_checkpoint_read(context, paths.items[i], stored);
        }
        if (health == CHECKPOINT_INTACT)
            return true;
        if (health == CHECKPOINT_UNUSABLE)
            gr_diag_fatal(context, "unreadable", NOWHERE, "cannot resume %s: %s", stored->path,
                          stored->problem);
        gr_log_print(context->library.log, GR_WARNING, "damaged-checkpoint", NOWHERE,
                     "%s is damaged: %s; %s", stored->path, stored->problem,
                     i ? "trying the one before" : "there is none before it");
    }
    stored->manifest = NULL;
    return false;
}

static const struct doc *graph_of(struct context *context, const struct stored_checkpoint *stored)
{
    for (uint32_t i = 0; i < stored->snapshot.count; i++) {
        const struct part *part = &stored->snapshot.parts[i];
        if (part->kind != PART_GRAPH)
            continue;
        size_t size = gr_array_bytes(&part->array);
        struct source *text = MAKE(&context->arena, struct source, stored->path,
                                   gr_text_copy(&context->arena, part->array.data, size), size);
        return gr_doc_parse(context, text);
    }
    return NULL;
}

static void warn_of_changes(const struct earlier_run *earlier)
{
    const char *changes[] = {gr_earlier_run_changed_settings(earlier),
                             gr_earlier_run_changed_platform(earlier)};
    for (size_t i = 0; i < COUNT_OF(changes); i++)
        if (changes[i])
            gr_log_print(earlier->context->library.log, GR_WARNING, "changed-since", NOWHERE,
                         "since the checkpoint: %s", changes[i]);
}

static void accept_checkpoint(struct checkpoints *checkpoints)
{
    gr_graph *graph = checkpoints->runner->graph;
    struct context *context = &graph->context;
    const struct stored_checkpoint *stored = &checkpoints->resumed;
    const struct earlier_run earlier = {
        context,      checkpoints->provenance, graph->files.run_folder.path,
        stored->path, stored->manifest,        graph_of(context, stored)};
    gr_earlier_run_require_same(&earlier);
    if (!context->error_count)
        gr_checkpoint_match(checkpoints, &earlier);
    warn_of_changes(&earlier);
    gr_diag_stop_if_errors(context);
    const char *first_release = gr_json_get_text(stored->manifest, "first_release");
    checkpoints->provenance->first_release = first_release ? first_release : "unknown";
    uint32_t step = checkpoints->last_step = stored->snapshot.step;
    graph->control->status[GR_QUERY_FIRST_STEP] = step;
    graph->control->status[GR_QUERY_STEPS_DONE] = step;
    graph->control->status[GR_QUERY_SAVED_STEP] = step;
    graph->control->earlier_step_seconds = stored->snapshot.step_seconds;
    graph->control->earlier_total_seconds = stored->snapshot.total_seconds;
    gr_log_print(context->library.log, GR_NOTE, "resuming", NOWHERE,
                 "resuming at step %u of %u, from %s", step, graph->steps, stored->path);
}

void gr_resume_find_start(struct checkpoints *checkpoints)
{
    struct context *context = &checkpoints->runner->graph->context;
    const gr_run_folder *folder = &checkpoints->runner->graph->files.run_folder;
    const struct earlier_run run =
        folder->results ? read_run(checkpoints, folder->path) : (struct earlier_run){0};
    bool finished = folder->results == GR_ALL_RESULTS &&
                    gr_text_equal(gr_json_get_text(run.json, "status"), "finished");
    if (!finished && find_checkpoint(checkpoints)) {
        accept_checkpoint(checkpoints);
        return;
    }
    /* Only the run that made the results may replace them. */
    if (folder->results && !run.json)
        gr_diag_fatal(context, "other-graph", NOWHERE,
                      "cannot resume: %s holds results, but neither a checkpoint nor run.json",
                      folder->path);
    /* A graph that skips its stages once it has finished has only its settings to compare. */
    if (run.json && (!finished || checkpoints->runner->graph->ops.count))
        gr_earlier_run_require_same(&run);
    gr_diag_stop_if_errors(context);
    if (finished)
        leave_finished_run(checkpoints, &run);
    else if (!checkpoints->runner->graph->files.has_run_jobs)
        gr_log_print(context->library.log, GR_NOTE, "afresh", NOWHERE,
                     "there is no checkpoint to resume in %s, so the run starts afresh%s",
                     folder->path, folder->results ? ", and will replace its results" : "");
}
