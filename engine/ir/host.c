#include "ir/host.h"

#include "ir/evaluate.h"

/* UINT32_MAX after an error. */
static uint32_t index_of(const gr_host *host, const char *field)
{
    EACH (const struct binding, binding, host->node->bindings)
        if (gr_text_equal(binding->field->name, field))
            return binding_index;
    /* The getters take a const host, but a misspelt name must still fail the call. */
    gr_host_fail((gr_host *)host, GR_FAILED, NULL, "it asks for '%s', which it does not declare",
                 field);
    return UINT32_MAX;
}

/* An empty binding after an error. */
static const struct binding *find(const gr_host *host, const char *field)
{
    static const struct binding none;
    uint32_t index = index_of(host, field);
    return index == UINT32_MAX ? &none : host->node->bindings.items[index];
}

bool gr_host_has(const gr_host *host, const char *field)
{
    const struct binding *binding = find(host, field);
    return binding->values[0] || binding->text || binding->buffer || binding->whole_set;
}

const char *gr_host_member(const gr_host *host, const char *field, uint32_t index)
{
    const struct field *group = find(host, field)->field;
    EACH (const struct binding, binding, host->node->bindings)
        if (group && binding->field->list == group && index-- == 0)
            return binding->field->name;
    return NULL;
}

double gr_host_number(const gr_host *host, const char *field)
{
    const struct expr *value = find(host, field)->values[0];
    return !value ? 0 : host->numbers ? host->numbers[index_of(host, field)] : value->constant;
}

const char *gr_host_text(const gr_host *host, const char *field)
{
    return find(host, field)->text;
}

const struct buffer *gr_host_buffer(const gr_host *host, const char *field)
{
    return find(host, field)->buffer;
}

gr_array gr_host_array(const gr_host *host, const char *field)
{
    const struct buffer *buffer = gr_host_buffer(host, field);
    if (!buffer)
        return (gr_array){0};
    return host->arrays ? host->arrays[index_of(host, field)]
                        : (gr_array){buffer->type.name, buffer->type.size, .rank = buffer->rank};
}

uint32_t gr_host_item_count(const gr_host *host, const char *field)
{
    const struct buffer *set = find(host, field)->whole_set;
    return set ? set->items->items.count : 0;
}

gr_status gr_host_read_item(const gr_host *host, const char *field, uint32_t item, gr_array *array)
{
    *array = (gr_array){0};
    if (item >= gr_host_item_count(host, field))
        return GR_BAD_INPUT;
    const struct buffer *buffer = gr_binding_find(&host->node->bindings, field)->whole_set;
    *array = (gr_array){buffer->type.name, buffer->type.size, .rank = buffer->rank};
    memcpy(array->shape, buffer->items->shapes[item], sizeof array->shape);
    array->data = calloc(gr_array_bytes(array) + 1, 1);
    gr_status status = array->data ? gr_items_fill(buffer->items, item, array->data) : GR_FAILED;
    if (status != GR_OK) {
        free(array->data);
        array->data = NULL;
    }
    return status;
}

void gr_host_share_memory(gr_host *host, const uint8_t device_uuid[GR_UUID_BYTES])
{
    gr_graph *graph = host->node->graph;
    if (!host->opening)
        gr_host_fail(host, GR_FAILED, NULL, "it asks to share memory outside 'open'");
    else if (!graph->options.checks_gradients)
        host->node->sharing_uuid = gr_arena_copy(graph->arena, device_uuid, GR_UUID_BYTES);
}

gr_host *gr_host_keep(gr_host *host)
{
    gr_host *kept = host->node->kept;
    *kept = (gr_host){host->node, .clock = host->clock, .stats = host->stats};
    return kept;
}

bool gr_host_will_run(const gr_host *host)
{
    return !host->opening || host->node->graph->options.may_run;
}

bool gr_host_follows_error(const gr_host *host)
{
    return host->node->graph->context.error_count > 0;
}

const char *gr_host_name(const gr_host *host)
{
    return host->node->name;
}

gr_clock gr_host_clock(const gr_host *host)
{
    return host->clock;
}

const char *gr_host_graph_text(const gr_host *host)
{
    return host->node->graph->text;
}

gr_status gr_host_fail(gr_host *host, gr_status status, const char *field, const char *format, ...)
{
    const struct host_node *node = host->node;
    const struct binding *binding = field ? gr_binding_find(&node->bindings, field) : NULL;
    va_list arguments;
    va_start(arguments, format);
    gr_log_vprint(node->graph->context.library.log, GR_ERROR, "host-node",
                  binding ? binding->location : node->location, format, arguments);
    va_end(arguments);
    host->status = status == GR_OK ? GR_FAILED : status;
    return host->status;
}

static _Thread_local bool is_refilling;

void gr_host_say(gr_host *host, gr_severity severity, const char *format, ...)
{
    if (is_refilling && severity != GR_ERROR)
        return;
    va_list arguments;
    va_start(arguments, format);
    gr_log_vprint(host->node->graph->context.library.log, severity, "host-node", NOWHERE, format,
                  arguments);
    va_end(arguments);
}

static gr_status conclude(gr_host *host, gr_status status)
{
    if (status != GR_OK && host->status == GR_OK)
        gr_host_fail(host, status, NULL, "'%s' failed", host->node->name);
    return host->status;
}

gr_status gr_host_call(gr_host *host, gr_status (*callback)(gr_host *, void *))
{
    return callback ? conclude(host, callback(host, host->node->state)) : GR_OK;
}

gr_status gr_host_write_later(gr_host *host, const char *path, gr_file_writer *write)
{
    if (!host->arrays || host->later.write)
        return gr_host_fail(host, GR_FAILED, NULL,
                            "only `run` may leave a file for later, and one in each call");
    if (host->node->sharing_uuid)
        return gr_host_fail(host, GR_FAILED, NULL,
                            "a node that shares memory cannot leave a file for later");
    host->later.path = strdup(path);
    if (!host->later.path)
        return gr_host_fail(host, GR_FAILED, NULL, "out of memory");
    host->later.write = write;
    return GR_OK;
}

gr_status gr_host_write_postponed(gr_host *host)
{
    if (gr_host_claim_file(host, host->later.path) != GR_OK)
        return host->status;
    return conclude(host, host->later.write(host, host->node->state, host->later.path));
}

gr_status gr_items_fill(const struct item_set *set, uint32_t item, void *data)
{
    gr_host host = {.node = set->owner};
    return conclude(&host, set->items.fill(&host, set->items.context, item, data));
}

gr_status gr_items_refill(const struct item_set *set, uint32_t item, void *data)
{
    is_refilling = true;
    gr_status status = gr_items_fill(set, item, data);
    is_refilling = false;
    return status;
}

size_t gr_array_bytes(const gr_array *array)
{
    size_t bytes = array->element_size;
    for (uint32_t axis = 0; axis < array->rank; axis++)
        bytes *= array->shape[axis];
    return bytes;
}

/* ---- Folder guards ---- */

void gr_host_guard_folder(gr_host *host, const gr_folder_guard *guard)
{
    if (host->opening && guard->expect && guard->admit && guard->conclude && guard->holds)
        host->node->guard = guard;
    else
        gr_host_fail(host, GR_FAILED, NULL,
                     "it keeps a folder outside 'open', or lacks a callback");
}

void gr_host_will_use(gr_host *host, const char *path, gr_path_use use)
{
    gr_graph *graph = host->node->graph;
    if (!host->opening)
        gr_host_fail(host, GR_FAILED, NULL, "it names a path that it will use outside 'open'");
    else if (path)
        PUSH_NEW(graph->arena, &graph->files.path_uses, struct path_use, host->node,
                 gr_text_format(graph->arena, "%s", path), use);
}

void gr_guards_announce(gr_graph *graph)
{
    EACH (struct host_node, node, graph->hosts) {
        gr_status status = GR_OK;
        EACH (const struct path_use, use, graph->files.path_uses)
            if (node->guard && status == GR_OK)
                status =
                    node->guard->expect(&(gr_host){.node = node}, node->state, use->path, use->use);
        if (status != GR_OK)
            gr_diag_count_error(&graph->context, status);
    }
}

gr_status gr_guards_before_jobs(gr_graph *graph, const char *graph_text)
{
    gr_guards_announce(graph);
    gr_status status = graph->context.error_count ? GR_BAD_INPUT : GR_OK;
    EACH (struct host_node, node, graph->hosts)
        if (node->guard && node->guard->before_jobs && status == GR_OK)
            status = node->guard->before_jobs(&(gr_host){.node = node}, node->state, graph_text);
    return status;
}

gr_status gr_guards_claim_file(gr_graph *graph, const char *path)
{
    gr_status status = GR_OK;
    EACH (struct host_node, node, graph->hosts)
        if (node->guard && status == GR_OK)
            status = node->guard->admit(&(gr_host){.node = node}, node->state, path);
    return status;
}

gr_status gr_host_claim_file(gr_host *host, const char *path)
{
    gr_status status = gr_guards_claim_file(host->node->graph, path);
    if (status != GR_OK)
        host->status = status;
    return status;
}

bool gr_host_is_kept(const gr_host *host, const char *path)
{
    return ANY(const struct host_node, node, host->node->graph->hosts,
               node->guard && node->guard->holds(node->state, path));
}

gr_status gr_guards_conclude(gr_graph *graph)
{
    gr_status status = GR_OK;
    EACH (struct host_node, node, graph->hosts) {
        gr_host host = {node, .clock = gr_phase_first_clock(graph, PHASE_FINAL)};
        if (node->guard && status == GR_OK)
            status = gr_host_call(&host, node->guard->conclude);
    }
    return status;
}
