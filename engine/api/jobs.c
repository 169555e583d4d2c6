#include "api/jobs.h"

#include "checkpoint/saved_graph.h"
#include "gpu/choice.h"
#include "ir/host.h"
#include "os/clock.h"
#include "os/process.h"
#include "parse/graph_file.h"
#include "run/state/control.h"
#include "util/path.h"

enum { MAX_NESTING = 8, MAX_LOCAL_DEVICES = 64, MAX_LIST_BYTES = 1 << 30 };

/* ---- One job ---- */

/* The ranks on one machine take its devices in turn. */
static const char *own_device(const struct job_site *site, char number[16])
{
    uint32_t numbers[MAX_LOCAL_DEVICES];
    uint32_t count = site->ranks ? gr_device_list_equals(site->load.library.log, site->run.device,
                                                         numbers, MAX_LOCAL_DEVICES)
                                 : 0;
    if (count < 2)
        return site->run.device;
    snprintf(number, 16, "%u", numbers[site->place.local_rank % count]);
    return number;
}

static gr_status load_job(gr_load_params load, const gr_job *job, gr_graph **graph)
{
    static _Thread_local uint32_t nesting;
    if (nesting == MAX_NESTING) {
        gr_log_error(load.library.log, "too-deep",
                     "graphs run each other more than %d deep; does %s run itself?", MAX_NESTING,
                     job->path);
        return GR_BAD_INPUT;
    }
    load.path = job->path;
    load.overrides = job->overrides;
    nesting++;
    gr_status status = gr_graph_load(&load, graph);
    nesting--;
    return status;
}

static gr_status run_job(const struct job_site *site, const gr_job *job)
{
    char number[16];
    struct job_site alone = {site->load, site->run, .run_graph = site->run_graph};
    alone.run.device = own_device(site, number);
    gr_load_params load = site->load;
    load.job_runner = &(gr_job_runner){gr_jobs_run, &alone, 1};
    alone.load.added = NULL;
    gr_graph *graph = NULL;
    gr_status status = load_job(load, job, &graph);
    if (status == GR_OK) {
        graph->control->status[GR_QUERY_IS_JOB] = 1;
        status = site->run_graph ? site->run_graph(graph, &alone.run)
                                 : gr_graph_run(graph, &alone.run, NULL);
    }
    gr_graph_free(graph);
    return status;
}

/* ---- Checks ---- */

static void pass_errors(void *log, const gr_message *message)
{
    if (message->severity == GR_ERROR)
        gr_log_pass(*(const gr_log *)log, message);
}

gr_status gr_jobs_check(gr_load_params load, const gr_job *jobs, uint32_t count)
{
    gr_log log = load.library.log;
    load.check_only = true;
    load.library.log = (gr_log){.write = pass_errors, .context = &log};
    gr_status status = GR_OK;
    for (uint32_t i = 0; status == GR_OK && i < count; i++) {
        gr_graph *graph = NULL;
        status = load_job(load, &jobs[i], &graph);
        gr_graph_free(graph);
    }
    return status;
}

gr_status gr_host_check_jobs(gr_host *host, const gr_job *jobs, uint32_t count)
{
    return gr_jobs_check((gr_load_params){.library = gr_host_graph(host)->context.library}, jobs,
                         count);
}

/* ---- Lists of jobs ----
 * A list travels as texts that end in NUL: each job's folder, path and overrides, and an empty one.
 */

static bool has_finished(const gr_job *job)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/run.json", job->folder);
    json_t *record = gr_file_is_regular(path) ? json_load_file(path, 0, NULL) : NULL;
    bool finished = gr_text_equal(gr_json_get_text(record, "status"), "finished");
    json_decref(record);
    return finished;
}

/* Finished jobs still run, to check that their results are their own. They come last, so that the
 * work that is left is dealt out evenly. */
static char *pack(const gr_job *jobs, uint32_t count, size_t *size)
{
    struct memory_stream list;
    bool *finished = calloc((size_t)count + 1, sizeof *finished);
    FILE *out = gr_memory_stream_open(&list);
    for (uint32_t i = 0; finished && i < count; i++)
        finished[i] = has_finished(&jobs[i]);
    for (size_t turn = 0; out && finished && turn < 2 * (size_t)count; turn++) {
        const gr_job *job = &jobs[turn % count];
        if (finished[turn % count] != (turn >= count))
            continue;
        fprintf(out, "%s%c%s%c", job->folder, 0, job->path, 0);
        for (const char *const *word = job->overrides; word && *word; word++)
            if (**word)
                fprintf(out, "%s%c", *word, 0);
        fputc(0, out);
    }
    char *bytes = gr_memory_stream_close(&list, finished != NULL);
    free(finished);
    *size = list.size;
    return bytes;
}

static const char *next_text(const char **cursor)
{
    const char *text = *cursor;
    *cursor += strlen(text) + 1;
    return text;
}

static gr_status run_share(const struct job_site *site, const char *list, size_t size)
{
    gr_log log = site->load.library.log;
    const char **words = calloc(size / 2 + 1, sizeof *words);
    gr_status status = gr_status_of(words || gr_log_out_of_memory(log));
    char where[32] = "";
    if (site->ranks)
        snprintf(where, sizeof where, " on rank %u", site->place.rank);
    const char *cursor = list;
    for (uint32_t turn = 0; words && status == GR_OK && cursor < list + size; turn++) {
        gr_job job = {.folder = next_text(&cursor), .overrides = words};
        job.path = next_text(&cursor);
        size_t count = 0;
        while (*(words[count] = next_text(&cursor)))
            count++;
        words[count] = NULL;
        if (site->ranks && turn % site->place.count != site->place.rank)
            continue;
        gr_log_print(log, GR_NOTE, "job", NOWHERE, "running %s for %s%s", job.path, job.folder,
                     where);
        double began = gr_time_now();
        status = run_job(site, &job);
        if (status == GR_OK)
            gr_log_print(log, GR_NOTE, "job-done", NOWHERE, "the run for %s took %.1f s",
                         job.folder, gr_time_now() - began);
        else
            gr_log_error(log, "job-failed",
                         "the run for %s%s has not finished; to carry on, add resume=true to the "
                         "command that you gave",
                         job.folder, where);
    }
    free(words);
    if (site->ranks && status != GR_OK)
        site->ranks->abort((int)status);
    if (site->ranks)
        site->ranks->barrier();
    return status;
}

gr_status gr_jobs_run(void *context, const gr_job *jobs, uint32_t count)
{
    const struct job_site *site = context;
    if (!count)
        return GR_OK;
    size_t size = 0;
    char *list = pack(jobs, count, &size);
    if (!list || size > MAX_LIST_BYTES) {
        free(list);
        return gr_status_of(gr_log_out_of_memory(site->load.library.log));
    }
    if (site->ranks) {
        site->ranks->broadcast(&(uint32_t){(uint32_t)size}, sizeof(uint32_t));
        site->ranks->broadcast(list, (uint32_t)size);
    }
    gr_status status = run_share(site, list, size);
    free(list);
    return status;
}

gr_status gr_host_run_jobs(gr_host *host, const gr_job *jobs, uint32_t count)
{
    gr_graph *graph = host->node->graph;
    graph->files.has_run_jobs = true;
    graph->files.finished_folder = NULL; /* what the jobs make may differ from that run's */
    gr_status status = gr_guards_before_jobs(graph, gr_saved_graph_so_far(graph));
    if (status != GR_OK)
        return status;
    const gr_job_runner *runner = graph->options.job_runner;
    return runner ? runner->run(runner->context, jobs, count)
                  : gr_jobs_run(&(struct job_site){.load.library = graph->context.library}, jobs,
                                count);
}

uint32_t gr_host_ranks(const gr_host *host)
{
    const gr_job_runner *runner = gr_host_graph(host)->options.job_runner;
    return runner && runner->ranks ? runner->ranks : 1;
}

uint64_t gr_host_max_vram(const gr_host *host)
{
    return gr_host_graph(host)->options.max_device_bytes;
}

/* ---- Ranks ---- */

struct question {
    struct context context;
    const char *path;
    bool answer;
};

static gr_status read_over_ranks(void *argument)
{
    struct question *question = argument;
    struct context *context = &question->context;
    const char *path = gr_graph_file_find(context, question->path, ".", NOWHERE);
    const struct doc *file = gr_graph_file_read(context, path, NOWHERE);
    const struct doc *value = gr_doc_get(gr_doc_get(file, "params"), "over_ranks");
    question->answer = value && gr_text_equal(value->text, "true");
    return GR_OK;
}

static void ignore(void *context, const gr_message *message)
{
    (void)context, (void)message;
}

/* Open MPI, MPICH and its kin, and Slurm with PMIx each tell it in their own way. */
static bool is_launched(void)
{
    const char *count = getenv("OMPI_COMM_WORLD_SIZE");
    count = count ? count : getenv("PMI_SIZE");
    return count ? !gr_text_equal(count, "1") : getenv("PMIX_RANK") != NULL;
}

bool gr_graph_asks_for_ranks(const gr_load_params *params)
{
    if (!is_launched())
        return false;
    struct question question = {.context.library = params->library, .path = params->path};
    question.context.library.log = (gr_log){.write = ignore}; /* loading it will report any error */
    gr_context_run(&question.context, read_over_ranks, &question);
    gr_context_free(&question.context);
    return question.answer;
}

gr_status gr_jobs_join_ranks(struct job_site *site)
{
    if (!is_launched())
        return GR_OK;
    char path[PATH_MAX];
    const char *error = NULL;
    snprintf(path, sizeof path, "%s/" RANKS_MODULE_FILE, site->load.library.root);
    void *module = gr_shared_object_open(path, &error); /* MPI cannot be unloaded */
    site->ranks = module ? gr_shared_object_symbol(module, "graphrun_ranks") : NULL;
    if (!site->ranks)
        return gr_status_of(gr_log_error(
            site->load.library.log, "no-mpi",
            "an MPI launcher started this, but graphrun was built without MPI, or with another: %s",
            error ? error : path));
    site->place = site->ranks->join();
    return GR_OK;
}

void gr_jobs_dismiss_ranks(struct job_site *site)
{
    if (!site->ranks)
        return;
    site->ranks->broadcast(&(uint32_t){0}, sizeof(uint32_t));
    site->ranks->leave();
    site->ranks = NULL;
}

gr_status gr_jobs_serve(struct job_site *site)
{
    for (uint32_t size = 0; site->ranks->broadcast(&size, sizeof size), size;) {
        char *list = malloc(size);
        if (!list) {
            gr_log_out_of_memory(site->load.library.log);
            site->ranks->abort(GR_FAILED);
            return GR_FAILED;
        }
        site->ranks->broadcast(list, size);
        run_share(site, list, size);
        free(list);
    }
    site->ranks->leave();
    return GR_OK;
}
