/* The intermediate representation: a graph as plain data, which the compiler's passes fill in.
 *
 * An op is one dispatch, scalar snapshot or call of a host node, and bindings connect it to
 * buffers. The ops are cut into sections, and a section's ops into batches with a barrier after
 * each. */
#pragma once

#include "parse/expr.h"
#include "registry/node_type.h"

enum { MAX_OPS = 4096 };

enum storage_kind {
    STORAGE_TRANSIENT, /* lives within one section, in an arena shared with others */
    STORAGE_KEPT,      /* made in one section and read in another */
    STORAGE_STATE,     /* lasts for the whole run: columns and nodes' own state */
    STORAGE_ITEMS      /* given by a host node */
};

/* What a column holds after its table's rows have moved. */
enum moved { MOVED_COPY, MOVED_RESET, MOVED_CLEAR };

struct item_set {
    gr_items items;
    struct host_node *owner;
    uint32_t (*shapes)[GR_MAX_RANK];
    uint32_t revision, same_since; /* see gr_host_revise_items */
    uint32_t window;               /* see gr_host_window_items; 0: none */
    bool is_trusted;               /* see gr_host_trust_items */
    uint64_t largest_bytes;        /* of an item */
};

struct buffer {
    const char *name;
    struct location location;
    struct element_type type;
    enum storage_kind storage;
    uint32_t rank;
    struct expr *shape[GR_MAX_RANK];
    bool interleaved;
    bool half; /* its floats have 16 bits on the device; kernels and the host see them with 32 */
    struct buffer *gradient, *primal;
    struct item_set *items;
    struct table *table; /* of a column */
    enum moved moved;
    bool spare_of_column;
    bool is_shared;      /* a host node works on it in place: see compile/sharing.c */
    bool is_accumulator; /* the engine's own, and zero before each section run, also in a replay */

    /* A count is a single number on the GPU that sizes other buffers. Memory is planned for its
     * capacity, which grows when the count overflows it. */
    bool is_count;
    struct expr *estimate;
    uint32_t spare_limit;      /* growth reserves nothing beyond this; 0: no limit */
    struct table *sizes_table; /* when it asks for a table's rows */
    struct buffer *copy_of;    /* then the count whose value it takes, if there is one */
    struct table *rows_of;     /* when it is a table's row count */

    const struct instance *owner; /* the node whose port made it, if one did */
    bool is_learned;   /* a node reads its gradient, or that of what it is computed from */
    bool has_gradient; /* a node adds to its gradient */
    bool is_constant;  /* its gradient may go unread */

    struct op *maker;    /* writes it first; NULL for gradients and state */
    struct list writers; /* struct op: all that change it */
    bool is_loss;        /* the `value` of some op, when gradients are checked */
    bool needed;         /* a live op reads it */
    struct op *first_user;
    uint32_t first_batch, last_batch;
    uint32_t index; /* among the graph's buffers; past their end if no op uses it */
};

/* The bytes of one element on the device. */
static inline uint32_t gr_buffer_stored_size(const struct buffer *buffer)
{
    return buffer->half ? buffer->type.size / 2 : buffer->type.size;
}

struct table {
    const char *name;
    uint32_t first_rows;
    uint32_t reserve;     /* the capacity to start with, if memory is plentiful */
    struct expr *growth;  /* the share of spare rows to reserve when it outgrows its capacity */
    struct buffer *rows;  /* their number, on the GPU; its capacity is the columns' */
    struct list columns;  /* struct buffer */
    struct list requests; /* struct buffer: the row count that each move-rows node asks for */
    bool heeds_room;      /* an expression of the graph calls room() for it */
};

/* A copy of a number on the GPU, taken at one point of the order. Plans and profiles label its op
 * "latch". */
struct scalar_snapshot {
    uint32_t index;
    struct buffer *source;
    struct op *op;
};

/* The asked phase runs between steps. It comes last, as no other may need what it makes. */
enum phase { PHASE_SETUP, PHASE_STEP, PHASE_FINAL, PHASE_ASKED, PHASE_COUNT };

struct loop {
    const char *name;
    struct expr *count;
};

/* When an op runs. */
struct timing {
    enum phase phase;
    struct loop *loop;
    struct expr *when;
};

/* A node's variants, of which each step runs one. */
struct choice {
    const char *name;
    struct list options;    /* their names */
    const struct op *first; /* in running order */
    uint32_t index;
};

/* The value of one field of one node. */
struct binding {
    const struct field *field;
    struct location location;
    struct expr *values[4]; /* the components of a number */
    const char *text;
    struct buffer *buffer; /* NULL for a port that is not connected */
    struct list passed;    /* struct instance: the nodes through which its value was named */
    struct buffer *sums;   /* where an Add port gathers its floats exactly */
    const struct buffer *whole_set;   /* of a GR_FIELD_ITEMS, which takes no part in the plan */
    struct buffer *shows_gradient_of; /* by the port's GradientOf */
    bool makes_buffer;
    bool overwrite;
    struct expr *shape[GR_MAX_RANK]; /* the buffer's, as this op sees it */
    uint32_t expected_rank;
    bool may_have_more; /* dimensions than those expected */
    struct expr *expected[GR_MAX_RANK];
    struct expr *least, *greatest;
};

struct host_node {
    gr_graph *graph;
    const struct node_type *type;
    const char *name;
    struct location location;
    struct list bindings;
    void *state;
    gr_host *kept;
    gr_status (*save)(gr_host *host, void *state);
    struct list saved; /* struct part: its own, from the checkpoint that the run resumes */
    const gr_folder_guard *guard;
    const uint8_t *sharing_uuid; /* see gr_host_share_memory; NULL: it wants copies */
};

enum op_kind {
    OP_DISPATCH,
    OP_SNAPSHOT, /* passes a number on the GPU to later ops, and checks its capacity */
    OP_HOST
};

struct op {
    enum op_kind kind;
    const char *name;
    struct location location;
    struct timing timing;
    const struct node_type *type;
    bool of_user; /* no shipped composite holds it */
    bool is_map;
    bool of_engine;       /* one of the kernels in shaders/engine */
    bool is_fetch;        /* see compile/fetches.c */
    struct list bindings; /* struct binding, one for each field of the type */
    uint32_t axes;
    struct expr *groups[3];
    struct host_node *host;
    struct scalar_snapshot *snapshot; /* NULL in a section's `import` */
    struct choice *choice;
    uint32_t option;
    struct expr *work;    /* what a variant's time is divided by */
    struct buffer *value; /* when gradients are checked: the floats whose sum it differentiates */
    struct list after;    /* struct op: ordering that the graph asks for by name */
    const struct op *awaited_by; /* of a host op that runs alongside the ops before that one */
    bool awaits_host;            /* it is such an op, and so begins a section */

    const char *hashed; /* the port whose hash it takes */
    uint32_t hash_slot;

    bool live;
    uint32_t position; /* in the graph's list of ops */
    struct section *section;
    uint32_t batch; /* counted through all sections; a barrier follows each batch */
};

/* What is submitted as one command buffer. It checks all its capacities before its first lasting
 * write, so it can be run again after one proved too small. */
struct section {
    uint32_t index;
    enum phase phase;
    struct loop *loop;
    struct list ops;   /* by batch, once scheduled */
    struct op *import; /* brings in the snapshots that earlier sections took; may be NULL */
};

/* A change that the graph's text needs in order to run again from the run's folder. */
struct restatement {
    struct doc *doc;
    const char *text;
    const char *node_file;        /* in place of a text: the name of this file's copy */
    const struct host_node *node; /* that asked for the text */
    const char *given;            /* what that node was given */
};

/* What the caller and the graph's parameters have asked for. */
struct graph_options {
    bool may_run; /* it was not loaded only to be checked */
    bool debug, checks_gradients, deterministic, stepped;
    uint64_t max_device_bytes; /* 0: no limit */
    FILE *hash_output;
    const gr_job_runner *job_runner; /* or NULL */
};

/* What host nodes have declared about files. */
struct graph_files {
    gr_run_folder run_folder;                /* without a path, nothing is kept */
    const struct host_node *run_folder_node; /* that gave it */
    const char *finished_folder;             /* see gr_host_unless_finished */
    bool has_run_jobs;                       /* whose results no record of this run covers */
    struct list path_uses;                   /* see ir/host.h */
    struct list restatements, copies;        /* see checkpoint/saved_graph.h */
};

struct gr_graph {
    struct context context;
    struct arena *arena; /* the context's */
    struct expr_pool exprs;
    const struct doc *file; /* with `extends` and overrides applied */
    const char *text;
    const struct instance *root; /* the nodes as the file has them: see ir/instance.h */
    uint32_t steps;
    struct graph_options options;
    struct graph_files files;

    struct list ops; /* in file order at first, then in running order */
    struct list buffers;
    struct list tables;
    struct list hosts;
    struct list loops;
    struct list choices;
    struct list snapshots;
    struct list sections;
    struct list unused_buffers;
    uint32_t index_count;  /* of the buffers, with those that no op uses */
    struct buffer *hashes; /* under --hashes, where they are gathered */
    gr_varying peeking;    /* 1 while a host node peeks at a step; the runtime gives the value */
    gr_varying held;       /* 1 in a step that a visit follows; api/visit.c gives the value */

    /* This struct is also the public handle, so it leads to the two things that a run changes. */
    struct memory_plan *memory;  /* see ir/memory_plan.h */
    struct run_control *control; /* see run/state/control.h */
};

/* ---- Building ---- */

struct buffer *gr_buffer_new(gr_graph *graph, const char *name, struct location location,
                             struct element_type type);
struct buffer *gr_buffer_new_accumulator(gr_graph *graph, const char *name,
                                         struct location location, struct element_type type,
                                         struct expr *length);
struct expr *gr_buffer_dim(gr_graph *graph, struct buffer *buffer, uint32_t axis);
/* The product of dimensions `first` to `rank - 1`. */
struct expr *gr_shape_product(gr_graph *graph, struct expr *const *shape, uint32_t first,
                              uint32_t rank);
bool gr_buffer_is_single(struct gr_graph *graph, const struct buffer *buffer); /* one element */
/* 32-bit words in a buffer with this many rows, with the padding that interleaving adds. */
struct expr *gr_buffer_words(gr_graph *graph, struct buffer *buffer, struct expr *rows);
struct op *gr_op_new(gr_graph *graph, enum op_kind kind, const char *name, struct location location,
                     struct timing timing);
/* A dispatch of one of the engine's kernels, whose fields are then set one by one. */
struct op *gr_op_new_engine(gr_graph *graph, const char *kernel, const char *name,
                            struct location location, struct timing timing, struct expr *threads);
struct op *gr_op_new_clear(gr_graph *graph, struct buffer *buffer, struct expr *rows,
                           struct timing timing);
/* Copies that many 32-bit words, to one unbroken run unless the op's settings are changed. */
struct op *gr_op_new_copy(gr_graph *graph, const char *name, struct buffer *source,
                          struct buffer *target, struct expr *words, struct timing timing);
struct binding *gr_binding_find(const struct list *bindings, const char *field);
void gr_binding_connect(gr_graph *graph, struct binding *binding, struct buffer *buffer);
/* For the fields of an engine's op. */
struct binding *gr_op_connect(gr_graph *graph, struct op *op, const char *port,
                              struct buffer *buffer);
void gr_op_set(struct op *op, const char *setting, struct expr *value);
void gr_op_set_number(gr_graph *graph, struct op *op, const char *setting, double value);
/* Takes `ops` as the new order, and numbers them. */
void gr_graph_set_order(gr_graph *graph, struct list ops);
/* Leaves in `buffers` only those that an op uses, in the order of their first use. */
void gr_graph_number_buffers(gr_graph *graph);

/* ---- Queries ---- */

/* The addresses of all the op's expressions: a list of struct expr *. */
struct list gr_op_expressions(gr_graph *graph, struct op *op);
/* Before snapshots exist: the buffers whose values the op's expressions use, less those that only
 * gave a shape to buffers marked, by index, in `settled`, which may be NULL. */
struct list gr_op_value_sources(gr_graph *graph, struct op *op, const bool *settled);
struct list gr_op_snapshots(gr_graph *graph, struct op *op);
bool gr_binding_reads(const struct binding *binding);
bool gr_binding_writes(const struct binding *binding);
bool gr_binding_adds(const struct binding *binding);
/* The buffer whose gradient leaves the op through this port, or NULL. */
struct buffer *gr_binding_primal(const struct binding *binding);
bool gr_op_gives_gradient(const struct op *op);
bool gr_op_reads_gradient(const struct op *op);
/* Whether the op is a host node that fills a buffer. */
bool gr_op_feeds_back(const struct op *op);
bool gr_op_exits_early(const struct op *op); /* it is an `end-early` node */
/* Whether the op is a host node that has asked to work in the device's memory. */
bool gr_op_shares_memory(const struct op *op);
/* Whether the host must empty the queue to serve this op. */
bool gr_op_drains(const struct op *op);
/* The op of `section` that evaluates a GPU-side expression. */
struct op *gr_section_evaluator_of(gr_graph *graph, const struct section *section,
                                   const struct expr *expr);
enum scalar gr_buffer_scalar(const struct buffer *buffer);
const char *gr_phase_name(enum phase phase);
