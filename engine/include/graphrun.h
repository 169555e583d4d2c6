/* graphrun: compiles a YAML graph of GPU and host nodes and runs it on Vulkan.
 *
 * This is the whole public interface: loading and running a graph, and writing a host node.
 * Zero is the default of every field of a parameter struct.
 *
 * Built programs, plug-ins and bindings keep working with later releases of libgraphrun.so.1, since
 * no struct here ever changes its size or moves a field:
 *  - Some end in `reserved`, which must be zero, as any initialiser leaves it. A new field takes
 *    its space from there, and does nothing while it is zero.
 *  - All others are final. What they lack comes as a new function, as gr_host_revise_items adds to
 *    gr_items, or as a new gr_query beside gr_stats.
 *  - An enum only gains values at its end. */
#ifndef GRAPHRUN_H
#define GRAPHRUN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#define GR_VERSION "0.1.0"
#define GR_MAX_RANK 4
#define GR_UUID_BYTES 16

#if defined(__GNUC__)
#define GR_PRINTF(format_index, first) __attribute__((format(printf, format_index, first)))
#else
#define GR_PRINTF(format_index, first)
#endif

/* The values are the exit codes of the graphrun command. */
typedef enum gr_status {
    GR_OK = 0,
    GR_FAILED = 1,   /* something went wrong while running */
    GR_BAD_INPUT = 2 /* a wrong graph, argument or input file */
} gr_status;

/* ---- Messages ---- */

typedef enum gr_severity { GR_NOTE, GR_WARNING, GR_ERROR } gr_severity;

typedef struct gr_message {
    gr_severity severity;
    const char *code; /* a stable name such as "unknown-port" */
    const char *text; /* ready to print: location, cause and the offending line */
} gr_message;

/* Without `write`, messages go to stderr. `write` may be called from any thread. */
typedef struct gr_log {
    void (*write)(void *context, const gr_message *message);
    void *context;
} gr_log;

/* ---- Data that crosses between host and GPU ---- */

/* A dense row-major array. */
typedef struct gr_array {
    const char *type; /* the element's Slang name: "float3", "uint", or a struct's */
    uint32_t element_size;
    uint32_t rank;
    uint32_t shape[GR_MAX_RANK];
    void *data;
} gr_array;

/* Where a run stands. `step` is 0 during set-up and equals `steps` in the final phase. */
typedef struct gr_clock {
    uint32_t step;
    uint32_t steps;
    uint32_t iteration; /* of the enclosing `repeat`, else 0 */
} gr_clock;

typedef struct gr_stats {
    char device[256];
    double step_seconds;   /* from submitting the first step to the end of the last finished one */
    double total_seconds;  /* since the graph began to load */
    uint64_t device_bytes; /* Vulkan memory allocated now, without what is the host's */
    uint64_t peak_device_bytes; /* and the most at any time */
    uint64_t submissions;       /* passes: runs of one command buffer */
    uint64_t recordings;        /* patterns of active nodes recorded into command buffers */
    uint64_t replays;           /* passes repeated because a capacity was too small */
    uint64_t drains;       /* times the queue was emptied, to grow memory or to serve a host node */
    double gpu_idle_share; /* of the steps' time on the GPU, spent between passes; NaN: unknown */
    double host_core_share; /* the process's CPU time over the steps' time; NaN until they end */
    /* Before the first step: the graph and its files; Vulkan; kernels, items and set-up nodes. */
    double load_seconds, device_seconds, setup_seconds;
} gr_stats;

/* ---- Host nodes ---- */

/* What a callback reads its settings from and hands its results to. Valid during the call. */
typedef struct gr_host gr_host;

typedef enum gr_field_kind {
    GR_FIELD_CONSTANT,     /* a number fixed for the run, readable in every callback */
    GR_FIELD_NUMBER,       /* a number that may vary, or come from the GPU; readable in `run` */
    GR_FIELD_TEXT,         /* readable in every callback */
    GR_FIELD_INPUT,        /* a buffer, readable in `run` */
    GR_FIELD_OUTPUT,       /* a buffer that `run` fills; the GPU waits for it */
    GR_FIELD_GIVES_NUMBER, /* published by `open` */
    GR_FIELD_GIVES_TEXT,   /* published by `open` */
    GR_FIELD_GIVES_ITEMS,  /* published by `open`; one left unpublished connects to nothing */
    GR_FIELD_ITEMS         /* all that another node gives in one field: see gr_host_read_item */
} gr_field_kind;

typedef struct gr_field {
    const char *name; /* dots make groups: "test.input"; "more.*" takes any keys under `more` */
    gr_field_kind kind;
    const char *doc;
    const char *fallback;  /* the default, as it would be written in YAML */
    bool optional;         /* may stay without a value: see gr_host_has */
    const char *type;      /* of a buffer's elements; an input without one takes any */
    uint32_t element_size; /* with `type`, for inputs and outputs */
    const char *shape;     /* of an output, such as "len(values), 3" */
    const char *like;      /* an input whose shape an output takes, and without `type` its type */
    uint64_t reserved[3];
} gr_field;

/* A numbered set of arrays, of which a reader sees one at a time. Those that GPU nodes read are
 * uploaded before the first step, but see gr_host_window_items. */
typedef struct gr_items {
    const char *type;
    uint32_t element_size;
    uint32_t rank;
    uint32_t count;
    void *context;
    void (*shape)(void *context, uint32_t item, uint32_t *shape);
    /* Writes one item. Called from several threads at once. */
    gr_status (*fill)(gr_host *host, void *context, uint32_t item, void *data);
    /* Which item a reader sees. Must depend on the clock alone, as steps can be replayed. */
    uint32_t (*select)(void *context, gr_clock clock);
    /* Keep them in the host's memory, and bring one to the device whenever it is read. */
    bool streamed;
} gr_items;

/* A number that follows the clock, within known bounds. */
typedef struct gr_varying {
    double least, greatest;
    void *context;
    double (*value)(void *context, gr_clock clock); /* must depend on the clock alone */
} gr_varying;

/* Every callback is optional. `state` is `state_size` bytes, zero before `open`. */
typedef struct gr_host_node {
    const char *name;
    const char *doc;
    const gr_field *fields; /* ends with a field without a name */
    size_t state_size;
    /* While the graph loads, also for `check`: read, validate and publish. It writes no file
     * unless the graph will run. */
    gr_status (*open)(gr_host *host, void *state);
    /* Once before the first step, when every input has been read. */
    gr_status (*start)(gr_host *host, void *state);
    /* For each finished step in which the node is active, in order, on a worker thread. */
    gr_status (*run)(gr_host *host, void *state);
    /* Once after a run that succeeded, or was stopped. */
    gr_status (*finish)(gr_host *host, void *state);
    /* Always, also when `open` failed or never ran. */
    void (*close)(void *state);
    uint64_t reserved[8];
} gr_host_node;

/* A shared object NAME.so that says GR_PLUGIN(node) once is found as the node type NAME. */
typedef struct gr_plugin {
    uint32_t interface; /* the GR_PLUGIN_INTERFACE that it was built against */
    const gr_host_node *node;
} gr_plugin;

/* In interface 1, which is loaded too, gr_field and gr_host_node end before `reserved`. */
#define GR_PLUGIN_INTERFACE 2
#define GR_PLUGIN(node) const gr_plugin graphrun_plugin = {GR_PLUGIN_INTERFACE, &(node)}

bool gr_host_has(const gr_host *host, const char *field);
/* For a field "GROUP.*": the full name of each that the graph gives, and then NULL. */
const char *gr_host_member(const gr_host *host, const char *field, uint32_t index);
double gr_host_number(const gr_host *host, const char *field);
const char *gr_host_text(const gr_host *host, const char *field); /* NULL without a value */
/* An input or output. In `start` and `finish` it has a type and a rank, but no shape or data. */
gr_array gr_host_array(const gr_host *host, const char *field);
/* Of a GR_FIELD_ITEMS, from `start` on. The caller frees the array's data. */
uint32_t gr_host_item_count(const gr_host *host, const char *field);
gr_status gr_host_read_item(const gr_host *host, const char *field, uint32_t item, gr_array *array);
/* For the `open` of a node that makes its results from a GR_FIELD_ITEMS. `items` becomes what the
 * other node gave, or all zero without a value. It may be given on as it is, and its callbacks may
 * be called on any thread before `close`. Its `fill` takes the caller's host, and reports a
 * failure. */
gr_status gr_host_take_items(gr_host *host, const char *field, gr_items *items);
bool gr_host_will_run(const gr_host *host); /* false under `check`, `plan` and `gradcheck` */
/* For an `open` with long work to do: loading goes on past an error, only to find further ones. */
bool gr_host_follows_error(const gr_host *host);
const char *gr_host_name(const gr_host *host); /* the node's, with '/' after each composite's */
gr_clock gr_host_clock(const gr_host *host);
gr_stats gr_host_stats(const gr_host *host);
/* The graph as one YAML text, with `extends` and overrides applied. */
const char *gr_host_graph_text(const gr_host *host);
/* See gr_graph_outline. NULL in `open`, when there is no plan yet. */
char *gr_host_outline(const gr_host *host);

/* For `open`. Text is copied; the data and contexts of arrays and items must last until `close`. */
void gr_host_give_number(gr_host *host, const char *field, double value);
void gr_host_give_varying(gr_host *host, const char *field, const gr_varying *varying);
void gr_host_give_text(gr_host *host, const char *field, const char *text);
void gr_host_give_items(gr_host *host, const char *field, const gr_items *items);
void gr_host_give_array(gr_host *host, const char *field, const gr_array *array);
/* After giving items, for a node whose releases read the same files differently. `revision` numbers
 * its present way, which is 0 without this call; these items have been the same since `same_since`.
 * A run that was stopped under a revision before that resumes although they differ. */
void gr_host_revise_items(gr_host *host, const char *field, uint32_t revision, uint32_t same_since);
/* After giving items that are too many for memory: only `window` of them are kept at a time. The
 * others are filled again when their turn nears, so `fill` must always give the same, and `select`
 * should stay among few for a while. A node that takes these items and gives as many of its own
 * gets the same window. */
void gr_host_window_items(gr_host *host, const char *field, uint32_t window);
/* Items with a window are filled once beforehand, to find bad ones and to record the run's data.
 * This spares all but the first, for items that the node has made itself. */
void gr_host_trust_items(gr_host *host, const char *field);
/* For `open`, where a run's state cannot outlive a revision: the one that these items had in the
 * run that the parameters resume=true and out=FOLDER carry on. `otherwise` without such a run. */
uint32_t gr_host_resumed_revision(const gr_host *host, const char *field, uint32_t otherwise);

/* For `run`, once a call: has `write` called on another thread, where it sees the same inputs and
 * clock. It runs alongside later calls and other writes, so it may only read of `state` what those
 * leave alone. Writes to one path keep their order, and all end before any `finish`. */
typedef gr_status gr_file_writer(gr_host *host, const void *state, const char *path);
gr_status gr_host_write_later(gr_host *host, const char *path, gr_file_writer *write);

typedef enum gr_path_use { GR_READS_PATH, GR_WRITES_FILE, GR_FILLS_FOLDER } gr_path_use;

/* For `open`: a run that would write over a file of the user's in its results folder is then
 * refused before it starts, and one that replaces results spares what it reads. */
void gr_host_will_use(gr_host *host, const char *path, gr_path_use use);
/* From `start` on and on any thread, before writing a file: makes it one of the run's results if it
 * lies in their folder. A refusal has been reported. gr_host_write_later does this by itself. */
gr_status gr_host_claim_file(gr_host *host, const char *path);
/* From `start` on: whether the path lies in the results' folder, whose node then guards it. */
bool gr_host_is_kept(const gr_host *host, const char *path);

/* The callbacks behind those three, for a node that owns a folder. Each reports its own error. */
typedef struct gr_folder_guard {
    /* For each gr_host_will_use, before any jobs run and once the graph has loaded. */
    gr_status (*expect)(gr_host *host, void *state, const char *path, gr_path_use use);
    gr_status (*admit)(gr_host *host, void *state, const char *path); /* for each claim */
    gr_status (*conclude)(gr_host *host, void *state); /* after every `finish`, and run.json */
    bool (*holds)(const void *state, const char *path);
    /* Optional. Before each gr_host_run_jobs, with the graph's text as far as it is restated. */
    gr_status (*before_jobs)(gr_host *host, void *state, const char *graph_text);
    uint64_t reserved[3];
} gr_folder_guard;

void gr_host_guard_folder(gr_host *host, const gr_folder_guard *guard); /* for `open`; not copied */

typedef enum gr_results { GR_NO_RESULTS, GR_SOME_RESULTS, GR_ALL_RESULTS } gr_results;

/* Holds run.json, checkpoints/ and graph-files/: see docs/reference/checkpoints.md. */
typedef struct gr_run_folder {
    const char *path;          /* the node creates it in `start`, and keeps other runs out */
    uint32_t checkpoint_steps; /* 0: none by steps */
    double checkpoint_seconds; /* 0: none by time */
    bool resume;               /* otherwise the checkpoints there are removed */
    gr_results results;        /* with `resume`: those there, which only their own run replaces */
} gr_run_folder;

/* For `open`. The first node to give one decides. */
void gr_host_give_run_folder(gr_host *host, const gr_run_folder *folder);
/* After that: if the run in this other folder is this very one, and has finished, nothing runs. */
void gr_host_unless_finished(gr_host *host, const char *folder);
/* For `open`: from `start` on, the graph's text has this (NULL: null) where it set the field, or
 * the parameter behind it. For what would not do in another run, such as a relative path. */
void gr_host_restate(gr_host *host, const char *field, const char *text);

/* A node that has to carry something over a checkpoint names a `save` callback in `open` or
 * `start`. It is called when `run` has seen every step before the clock's, and never alongside
 * `run`. The GPU waits for it. */
void gr_host_on_checkpoint(gr_host *host, gr_status (*save)(gr_host *host, void *state));
/* For `save`: copies the bytes into the checkpoint. Later releases of the node will read them. */
gr_status gr_host_save(gr_host *host, const char *name, const void *data, size_t size);
/* From `start` on: what the node saved under this name in the checkpoint that the run resumes, or
 * NULL. It lasts until `close`, and is aligned for any type. */
const void *gr_host_saved(const gr_host *host, const char *name, size_t *size);
/* For a node that is about to fail over numbers that are not finite. The checkpoints whose state is
 * not finite either are then set aside, so that a resumed run begins before the trouble. */
void gr_host_diverged(gr_host *host);

/* Reports an error at the place where `field` is set (NULL: at the node) and returns `status`. */
gr_status gr_host_fail(gr_host *host, gr_status status, const char *field, const char *format, ...)
    GR_PRINTF(4, 5);
void gr_host_say(gr_host *host, gr_severity severity, const char *format, ...) GR_PRINTF(3, 4);

/* ---- Sharing the device's memory with another API, such as CUDA ---- */

/* For `open`: makes the device with this UUID the run's default. If the run has it, and it can
 * export memory, the node's inputs and outputs stay there. `run` is then called on the thread that
 * runs the graph, and may begin before its inputs are finished. It must wait for them in one of the
 * two ways below, leave them alone, fill the outputs whole, and wait for the work that it began. */
void gr_host_share_memory(gr_host *host, const uint8_t device_uuid[GR_UUID_BYTES]);
/* For `run`: a number for the memory at whose start the field's dense array lies, which then has no
 * `data`. It changes when the buffer moves. 0: the array has been copied to the host as usual. */
uint64_t gr_host_memory_id(const gr_host *host, const char *field);
/* For `run`: that memory as an opaque file descriptor of a dedicated Vulkan allocation, and its
 * size. The caller owns the descriptor. What is imported from it may outlive the buffer. */
gr_status gr_host_export_memory(gr_host *host, const char *field, int *descriptor, uint64_t *bytes);
/* For `run`, before it touches that memory. */
gr_status gr_host_wait_for_inputs(gr_host *host);
/* Or it queues its work on the GPU behind this timeline semaphore, which is the same for the whole
 * run. The caller owns the opaque file descriptor, which is -1 if the device exports none. */
gr_status gr_host_export_semaphore(gr_host *host, int *descriptor);
uint64_t
gr_host_semaphore_value(const gr_host *host); /* at which this call's inputs are finished */

/* ---- Looking into a run, from a host node's own threads ---- */

/* For `start`: a host that any thread may use until `close` has returned, for the node's constants,
 * texts and items, the outline, gr_host_say, and the calls below. */
gr_host *gr_host_keep(gr_host *host);

typedef struct gr_terms {
    double patience; /* seconds to wait for its turn; 0: as long as it takes */
    double share;    /* of the GPU's time that such calls may take from the steps; 0: a twentieth */
} gr_terms;

/* None of these ends the run. */
typedef enum gr_answer {
    GR_ANSWERED,
    GR_NOT_NOW,     /* the patience ran out */
    GR_TOO_LARGE,   /* it would take more memory than can be spared */
    GR_TOO_LATE,    /* the steps are over */
    GR_UNANSWERABLE /* there is no such node or buffer, or `run` failed */
} gr_answer;

/* For a node with `when: asked`. Has that phase run between two steps, and then calls the node's
 * `run` on this thread. The varying numbers that the node gives may change from one call to the
 * next, but not during one. Calls take turns. `terms` may be NULL. */
gr_answer gr_host_ask(const gr_host *kept, const gr_terms *terms);

/* A buffer that kernels write in the steps or when asked, and whose shape the host knows. */
typedef struct gr_visible {
    const char *name;
    gr_array largest; /* without data */
    bool asked;
} gr_visible;

/* From `start` on: visits them all, from a `cursor` of 0. */
bool gr_host_next_visible(const gr_host *host, uint32_t *cursor, gr_visible *visible);
/* Copies one of them when it is next made, and tells when that was. The caller frees the data. */
gr_answer gr_host_peek(const gr_host *kept, const char *name, const gr_terms *terms,
                       gr_array *array, gr_clock *clock);

/* ---- Jobs: other graphs that a host node has run ---- */

typedef struct gr_job {
    const char *folder;           /* where its overrides send its results; names it in messages */
    const char *path;             /* as in gr_load_params */
    const char *const *overrides; /* likewise */
} gr_job;

typedef struct gr_job_runner {
    gr_status (*run)(void *context, const gr_job *jobs, uint32_t count);
    void *context;
    uint32_t ranks; /* how many jobs it runs at a time; 0 counts as 1 */
} gr_job_runner;

/* For the `open` of a graph that will run: runs them all, in any order and perhaps on other
 * machines, and waits. It ends at the first that fails, whose cause has been reported. */
gr_status gr_host_run_jobs(gr_host *host, const gr_job *jobs, uint32_t count);
/* For any `open`: only loads them, and reports their errors. */
gr_status gr_host_check_jobs(gr_host *host, const gr_job *jobs, uint32_t count);
uint32_t gr_host_ranks(const gr_host *host);    /* how many jobs run at a time */
uint64_t gr_host_max_vram(const gr_host *host); /* the graph's, in bytes; 0: no limit */

/* ---- Graphs ---- */

/* Where nodes and graphs are found. */
typedef struct gr_library {
    const char *root;        /* holds graphs/, nodes/, shaders/ and the compiled kernels/ */
    const char *search_path; /* further folders of nodes and Slang modules, listed as in PATH */
    const char *cache;       /* of kernels and pipelines; default $XDG_CACHE_HOME/graphrun */
    const char *compiler;    /* slangc; default: the one in `root` */
    const gr_host_node *const *host_nodes; /* ends with NULL */
    gr_log log;
    const gr_host_node *const *own_nodes; /* a program's, beside those; ends with NULL */
    uint64_t reserved[8];
} gr_library;

/* Fills in what is NULL of `root` and `host_nodes` with those that graphrun comes with, of
 * `search_path` with $GRAPHRUN_PATH, and of `compiler` with $GRAPHRUN_SLANGC. */
gr_status gr_library_find(gr_library *library);

/* A node that a program appends to a graph on its user's behalf. */
typedef struct gr_added_node {
    const char *name;     /* gets a number if it is taken */
    const char *settings; /* a YAML mapping; `use` does not look in the working folder */
    const char *argument; /* the user's words, which errors quote; default: the settings */
    bool must_run;        /* it is an error if `when` never holds */
    uint64_t reserved[4];
} gr_added_node;

typedef struct gr_load_params {
    gr_library library;
    const char *path;             /* tried as given, then among the shipped graphs */
    const char *const *overrides; /* "NAME=VALUE" or "NODE.KEY=VALUE"; ends with NULL */
    const gr_added_node *added;   /* after the overrides; ends with one without a name */
    bool check_only;              /* the graph will not be run, so host nodes reserve nothing */
    bool no_aliasing;             /* give every transient buffer memory of its own */
    bool debug; /* stop at the first kernel that makes a NaN or reaches outside a buffer */
    bool check_gradients;    /* for gr_graph_check_gradients, in place of gr_graph_run */
    uint32_t first_capacity; /* start every GPU-side count from this, not from its estimate */
    FILE *hashes; /* a run prints here a hash of every buffer that a node changes, at each step */
    const char *text; /* the graph itself; `path` then only names it, and says where it lies */
    const gr_job_runner *job_runner; /* default: one job after another, on the best device */
    bool stepped; /* a visitor will hold the run, so that `held` may be true in its expressions */
    uint64_t reserved[13];
} gr_load_params;

typedef struct gr_graph gr_graph;

/* Loads, checks and compiles a graph without touching Vulkan. Reports all the errors it finds. */
gr_status gr_graph_load(const gr_load_params *params, gr_graph **loaded);
void gr_graph_free(gr_graph *graph);
/* Order, barriers, lifetimes and offsets at the graph's present capacities. */
void gr_graph_print_plan(const gr_graph *graph, FILE *out);
/* The device memory that its buffers take at those capacities. */
uint64_t gr_graph_planned_bytes(const gr_graph *graph);
/* The nodes that make one run differ from the next. */
gr_status gr_graph_print_repeatability(gr_graph *graph, FILE *out);
/* The graph's own nodes and what flows between them, for Graphviz. */
gr_status gr_graph_print_dot(const gr_graph *graph, FILE *out);
/* Its nodes and edges, their GPU times so far and the memory plan, as JSON for the caller to free;
 * NULL without memory. docs/reference/reports.md lists the keys. Any thread may ask at any time. */
char *gr_graph_outline(const gr_graph *graph);
/* The path of its gr_run_folder, or NULL. */
const char *gr_graph_folder(const gr_graph *graph);

/* Lists the library's nodes, or with a name describes one. */
gr_status gr_library_print_nodes(const gr_library *library, const char *name, FILE *out);
/* Describes them all, as a Markdown page. */
gr_status gr_library_print_reference(const gr_library *library, FILE *out);
/* A JSON Schema for graph files, which knows the keys of all the library's nodes. */
gr_status gr_library_print_schema(const gr_library *library, FILE *out);
/* GR_BAD_INPUT if a user's file of this name would hide a node, module or graph of the library. */
gr_status gr_library_check_name(const gr_library *library, const char *name);
/* Compiles a Slang node into the library's cache, unless it is there already. */
gr_status gr_library_compile(const gr_library *library, const char *path);

/* ---- Running ---- */

/* A run that stands still for its program. Valid on any one thread until the visitor returns. */
typedef struct gr_visit gr_visit;

/* Called before the first step, and again when `*next` steps are done or on GR_REQUEST_VISIT. The
 * clock's step is the number done. A last call, with a NULL `next`, follows the final phase. */
typedef gr_status gr_visitor(void *context, gr_visit *visit, gr_clock clock, uint32_t *next);

/* The buffers that outlast a step, as a JSON object for the caller to free, or NULL without memory.
 * Its keys are their names in the graph's language, and its values the ones that these calls take.
 */
char *gr_visit_names(const gr_visit *visit);
/* The caller frees the data. A failure of these two is reported, and does not end the run. */
gr_status gr_visit_read(gr_visit *visit, const char *name, gr_array *array);
/* The array must have the element size and shape that reading gives. */
gr_status gr_visit_write(gr_visit *visit, const char *name, const gr_array *array);
/* The present value of a kernel's or host node's setting, as of "outer.inner" and "lr.means". NaN
 * if there is none, or if only the GPU knows it. */
double gr_visit_number(const gr_visit *visit, const char *node, const char *setting);

typedef struct gr_run_params {
    const char *device;      /* an index or part of a name; default: the best one */
    FILE *profile;           /* time every node, and print the table here */
    const char *trace;       /* with `profile`: the path of a Chrome trace to write */
    bool no_float_atomics;   /* behave as a device without float atomic add does */
    uint32_t max_groups;     /* fold dispatches at this many workgroups, below the device's limit */
    uint64_t max_allocation; /* behave as a device whose allocations are at most this many bytes */
    bool no_int64;           /* behave as a device without 64-bit integers does */
    bool no_doubles;         /* behave as a device without float64 does */
    uint32_t subgroup;       /* a width that the device offers; default: chosen for each kernel */
    gr_visitor *visitor;     /* for a program that steps the run, and reads or changes its state */
    void *visitor_context;
    uint64_t reserved[14];
} gr_run_params;

/* Runs set-up, all steps and the final phase. A graph runs once. `stats` may be NULL. */
gr_status gr_graph_run(gr_graph *graph, const gr_run_params *params, gr_stats *stats);
/* Compares what each node adds to a gradient with finite differences, and prints a table.
 * GR_FAILED if one is wrong or could not be checked, or if there is none. Writes no results. */
gr_status gr_graph_check_gradients(gr_graph *graph, const gr_run_params *params, FILE *out);
gr_status gr_print_devices(gr_log log, FILE *out);
/* Describes the one that a run with these parameters would take. */
gr_status gr_print_device(gr_log log, const gr_run_params *params, FILE *out);

/* ---- Controlling a run: from any thread, and from signal handlers ---- */

/* Each is served between two steps. */
typedef enum gr_request {
    GR_REQUEST_CHECKPOINT,
    /* Writes a checkpoint, skips the remaining steps and runs the final phase. The run succeeds. */
    GR_REQUEST_STOP,
    GR_REQUEST_PAUSE, /* no step begins until a resume or a stop; the other requests are served */
    GR_REQUEST_RESUME,
    GR_REQUEST_VISIT /* calls the run's visitor */
} gr_request;

typedef enum gr_query {
    GR_QUERY_FIRST_STEP,    /* from `start` on: the step that the run resumes at, else 0 */
    GR_QUERY_STEPS_DONE,    /* in the final phase, fewer than `steps` if they ended early */
    GR_QUERY_SAVED_STEP,    /* of the newest checkpoint that is safe on the disk; 0: none */
    GR_QUERY_CAN_SAVE,      /* 1 once the steps have begun, if the run keeps checkpoints */
    GR_QUERY_STOPPING,      /* 1 once a stop was requested: a node that waits should give up */
    GR_QUERY_SPILLED_BYTES, /* of items that went to the host's memory for lack of room */
    GR_QUERY_PAUSED,        /* 1 while a pause holds, and every step before it has finished */
    GR_QUERY_STOPPED,       /* 1 from the final phase on, if a request cut the steps short */
    GR_QUERY_IS_JOB         /* 1 from `start` on, if another graph or a sweep has it run */
} gr_query;

gr_graph *gr_host_graph(const gr_host *host); /* lasts until `close` has returned */
void gr_graph_request(gr_graph *graph, gr_request request);
uint64_t gr_graph_query(const gr_graph *graph, gr_query query);

#endif
