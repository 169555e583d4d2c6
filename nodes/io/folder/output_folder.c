#include "common/node_support.h"
#include "io/folder/results_folder.h"
#include "io/splat_exports.h"
#include "shipped.h"
#include "util/shell.h"

typedef struct folder_state {
    char *folder;
    bool reserved; /* made by this node, under a name that was free */
    bool made_runs;
    bool has_run_jobs;
    results_folder results;
} folder_state;

/* Of runs that want the same name, only one can create it. Any other failure is told by `start`. */
static bool reserve(folder_state *state)
{
    state->made_runs |= gr_folder_create("runs");
    state->reserved = gr_folder_create(state->folder);
    return state->reserved || errno != EEXIST;
}

static bool pick_folder(const char *label, bool will_run, folder_state *state, io_report *report)
{
    if (!label[strspn(label, ".")] || strpbrk(label, gr_system.not_in_names))
        return FAIL(report, "label must be a folder's name without '%s', not '%s'",
                    gr_system.not_in_names, label);
    state->folder = report_format(report, "runs/%s", label);
    for (unsigned number = 2;
         state->folder && (will_run ? !reserve(state) : path_is_taken("", state->folder));
         number++) {
        free(state->folder);
        state->folder = report_format(report, "runs/%s-%u", label, number);
    }
    return state->folder != NULL;
}

static bool read_intervals(gr_host *host, gr_run_folder *run)
{
    bool by_steps = gr_host_has(host, "checkpoint_every");
    uint32_t seconds = 0;
    if ((by_steps &&
         !node_whole(host, "checkpoint_every", 0, UINT32_MAX, &run->checkpoint_steps)) ||
        !node_whole(host, "checkpoint_seconds", 0, UINT32_MAX, &seconds))
        return false;
    run->checkpoint_seconds = by_steps && !run->checkpoint_steps ? 0 : seconds;
    return true;
}

static gr_status expect_path(gr_host *host, void *context, const char *path, gr_path_use use)
{
    results_folder *results = &((folder_state *)context)->results;
    io_report report = node_report(host);
    bool ok = use == GR_READS_PATH    ? results_expect_input(results, path, &report)
              : use == GR_WRITES_FILE ? results_expect_file(results, path, &report)
                                      : results_expect_folder(results, path, &report);
    return ok ? GR_OK : node_fail(host, GR_BAD_INPUT, "path", &report);
}

static bool is_stopped(const gr_host *host)
{
    return gr_graph_query(gr_host_graph(host), GR_QUERY_STOPPED);
}

static gr_status admit_file(gr_host *host, void *context, const char *path)
{
    io_report report = node_report(host);
    return results_admit(&((folder_state *)context)->results, path, is_stopped(host), &report)
               ? GR_OK
               : node_fail(host, GR_FAILED, "path", &report);
}

static gr_status conclude(gr_host *host, void *context)
{
    results_folder *results = &((folder_state *)context)->results;
    io_report report = node_report(host);
    if (!results_conclude(results, is_stopped(host), &report))
        return node_fail(host, GR_FAILED, "path", &report);
    if (is_stopped(host) && results->replacing)
        gr_host_say(host, GR_NOTE,
                    "the results so far are in %s; the earlier ones stay until the run finishes",
                    results->work);
    else
        gr_host_say(host, GR_NOTE, "the results are in %s", results->path);
    /* A job is resumed by whatever started it. */
    if (is_stopped(host) && results->saves_graph &&
        !gr_graph_query(gr_host_graph(host), GR_QUERY_IS_JOB))
        gr_host_say(host, GR_NOTE, "stopped after %u of %u steps; resume=true out=%s carries on",
                    (uint32_t)gr_graph_query(gr_host_graph(host), GR_QUERY_STEPS_DONE),
                    gr_host_clock(host).steps, gr_shell_word(results->path).text);
    return GR_OK;
}

static bool contains_path(const void *context, const char *path)
{
    const char *folder = ((const folder_state *)context)->folder;
    return strcmp(path, folder) == 0 || name_as_written((char[PATH_MAX]){0}, folder, path);
}

static bool write_graph(const char *path, const char *text, io_report *report)
{
    struct atomic_file file;
    if (!output_open(&file, path, report))
        return false;
    fputs(text, file.stream);
    return output_commit(&file, report);
}

static gr_status make_folder(gr_host *host, results_folder *results)
{
    io_report report = node_report(host);
    char inside[PATH_MAX];
    if (!folder_make_parents(path_in(inside, results->path, ""), &report))
        return node_fail(host, GR_FAILED, "path", &report);
    return results_lock_late(results, &report) ? GR_OK
                                               : node_fail(host, GR_BAD_INPUT, "path", &report);
}

/* Jobs may take hours, and a run that is stopped in them needs its graph to resume from. A stopped
 * run's graph is kept from a command that the first jobs may yet refuse, and from any that resumes.
 */
static gr_status save_before_jobs(gr_host *host, void *context, const char *graph_text)
{
    folder_state *state = context;
    results_folder *results = &state->results;
    char path[PATH_MAX];
    bool keeps = gr_file_exists(path_in(path, results->path, "graph.yaml")) &&
                 !results->overwrite && (results->resume || !state->has_run_jobs);
    state->has_run_jobs = true;
    if (!results->saves_graph || results->replacing || keeps)
        return GR_OK;
    gr_status status = make_folder(host, results);
    io_report report = node_report(host);
    return status != GR_OK || (results_admit_early(results, "graph.yaml", &report) &&
                               write_graph(path, graph_text, &report))
               ? status
               : node_fail(host, GR_FAILED, "path", &report);
}

static const gr_folder_guard guard = {.expect = expect_path,
                                      .admit = admit_file,
                                      .conclude = conclude,
                                      .holds = contains_path,
                                      .before_jobs = save_before_jobs};

static bool is_finished(const results_folder *results)
{
    return results->is_resuming && !results->replacing && results_are_finished(results);
}

/* The saved graph says what to compute. Run again, it must not touch this folder. */
static void keep_run_here(gr_host *host, const results_folder *results, gr_run_folder run)
{
    run.path = results->work;
    run.resume = results->resume && (results->is_resuming || !results->replacing);
    if (results->is_resuming)
        run.results = is_finished(results) ? GR_ALL_RESULTS : GR_SOME_RESULTS;
    gr_host_give_run_folder(host, &run);
    if (results->resume && !run.resume && results_are_finished(results))
        gr_host_unless_finished(host, results->path);
    char path[PATH_MAX];
    gr_host_will_use(host, path_in(path, results->work, "graph.yaml"), GR_WRITES_FILE);
    gr_host_restate(host, "path", NULL);
    gr_host_restate(host, "overwrite", "false");
    gr_host_restate(host, "resume", "false");
    gr_host_restate(host, "checkpoint_every", NULL);
}

static gr_status open_folder(gr_host *host, void *context)
{
    folder_state *state = context;
    results_folder *results = &state->results;
    const char *path = NULL;
    gr_run_folder run = {0};
    if (!node_path(host, "path", &path) || !node_flag(host, "overwrite", &results->overwrite) ||
        !node_flag(host, "save_graph", &results->saves_graph) ||
        !node_flag(host, "resume", &results->resume) || !read_intervals(host, &run) ||
        !splat_exports_check(host))
        return GR_BAD_INPUT;
    if (results->resume && !(path && results->saves_graph))
        return gr_host_fail(host, GR_BAD_INPUT, "resume", "resume=true needs %s",
                            path ? "save_graph=true" : "out=, the folder of the run to carry on");
    io_report report = node_report(host);
    bool will_run = gr_host_will_run(host);
    size_t length = path ? gr_path_trimmed_length(path) : 0;
    bool named = path ? (state->folder = report_format(&report, "%.*s", (int)length, path)) != NULL
                      : pick_folder(gr_host_text(host, "label"), will_run, state, &report);
    results->path = state->folder;
    if (!named || !results_open(results, will_run, &report))
        return node_fail(host, GR_BAD_INPUT, path ? "path" : "label", &report);
    gr_host_give_text(host, "folder", results->work);
    gr_host_give_text(host, "home", results->path);
    gr_host_guard_folder(host, &guard);
    gr_host_give_number(host, "finished", is_finished(results));
    if (results->saves_graph)
        keep_run_here(host, results, run);
    return GR_OK;
}

static gr_status create_folder(gr_host *host, void *context)
{
    results_folder *results = &((folder_state *)context)->results;
    gr_status status = make_folder(host, results);
    if (status != GR_OK)
        return status;
    io_report report = node_report(host);
    if (!results_start(results, &report))
        return node_fail(host, GR_FAILED, "path", &report);
    if (results->replacing)
        gr_host_say(host, GR_NOTE, "writing to %s, which replaces the results in %s at the end",
                    results->work, results->path);
    if (!results->saves_graph)
        return GR_OK;
    char path[PATH_MAX];
    if (gr_host_claim_file(host, path_in(path, results->work, "graph.yaml")) != GR_OK)
        return GR_FAILED;
    return write_graph(path, gr_host_graph_text(host), &report)
               ? GR_OK
               : node_fail(host, GR_FAILED, "path", &report);
}

static void close_folder(void *context)
{
    folder_state *state = context;
    results_close(&state->results);
    if (state->reserved && gr_folder_remove(state->folder) && state->made_runs)
        gr_folder_remove("runs");
    free(state->folder);
}

static const gr_field fields[] = {
    {"path", GR_FIELD_TEXT, "the folder; absent: the first free of runs/LABEL, runs/LABEL-2, ...",
     .optional = true},
    {"label", GR_FIELD_TEXT, "names the folder when there is no `path`", .fallback = "run"},
    {"overwrite", GR_FIELD_CONSTANT, "replaces the results in `path`, once the new ones are whole",
     .fallback = "false"},
    {"save_graph", GR_FIELD_CONSTANT, "keeps graph.yaml, run.json and checkpoints there",
     .fallback = "true"},
    {"resume", GR_FIELD_CONSTANT, "carries on from the newest checkpoint in `path`",
     .fallback = "false"},
    {"checkpoint_every", GR_FIELD_CONSTANT,
     "steps between checkpoints; 0: none, by time either, until the run is stopped",
     .optional = true},
    {"checkpoint_seconds", GR_FIELD_CONSTANT, "the longest time without one; 0: no limit",
     .fallback = "180"},
    {"export", GR_FIELD_TEXT,
     "the formats that `write-splats` will get, to refuse a wrong one early", .optional = true},
    {"folder", GR_FIELD_GIVES_TEXT,
     .doc = "where to write, from the first step on; it lies in `path` while replacing"},
    {"home", GR_FIELD_GIVES_TEXT,
     .doc = "the folder itself, also while replacing: for what is no result, and outlasts those"},
    {"finished", GR_FIELD_GIVES_NUMBER,
     .doc = "whether `resume` has found a finished run, so that nothing is left to do"},
    {0},
};

const gr_host_node output_folder_node = {
    .name = "output-folder",
    .doc = "Chooses and creates the folder for a run's results, and protects earlier ones.",
    .fields = fields,
    .state_size = sizeof(folder_state),
    .open = open_folder,
    .start = create_folder,
    .close = close_folder,
};
