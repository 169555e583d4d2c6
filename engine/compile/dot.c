/* `graphrun plan --dot`: the nodes that the graph's file has, and the buffers between them. A
 * composite is one box, and a group a frame around its nodes. */
#include "expand/expand.h"
#include "parse/graph_file.h"

#include <string.h>

enum { MAX_LABEL_BYTES = 40, MAX_LABEL_LINES = 4, MAX_FOLLOWED = 32 };

enum flow { FLOW_DATA, FLOW_NUMBER, FLOW_GRADIENT, FLOW_UPDATE };

struct edge {
    const struct instance *from, *to;
    enum flow flow;
    struct list buffers;
};

struct drawing {
    struct context context;
    const struct gr_graph *graph;
    FILE *out;
    struct list boxes; /* struct instance */
    struct list edges;
    struct list used; /* struct instance: the boxes with an op or an edge */
};

static void find_boxes(struct drawing *drawing, const struct instance *group)
{
    EACH (const struct instance, child, group->children) {
        if (child->body && !child->type)
            find_boxes(drawing, child);
        else
            gr_push(&drawing->context.arena, &drawing->boxes, child);
    }
}

/* Ops and buffers are named after the path of their node. Those of the compiler have no box. */
static const struct instance *box_of(const struct drawing *drawing, const char *name)
{
    EACH (const struct instance, box, drawing->boxes)
        if (gr_starts_with(name, box->path) && strchr("/.:", name[strlen(box->path)]))
            return box;
    return NULL;
}

static void add_edge(struct drawing *drawing, const struct instance *from,
                     const struct instance *to, enum flow flow, const struct buffer *buffer)
{
    struct arena *arena = &drawing->context.arena;
    if (!from || !to || from == to)
        return;
    struct edge *edge = NULL;
    EACH (struct edge, known, drawing->edges)
        if (known->from == from && known->to == to && known->flow == flow)
            edge = known;
    if (!edge) {
        edge = NEW(arena, struct edge);
        *edge = (struct edge){from, to, .flow = flow};
        gr_push(arena, &drawing->edges, edge);
        gr_push_once(arena, &drawing->used, from);
    }
    gr_push_once(arena, &edge->buffers, buffer);
}

static void add_read(struct drawing *drawing, const struct op *reader, const struct buffer *buffer,
                     enum flow flow)
{
    const struct instance *box = box_of(drawing, reader->name);
    if (buffer->storage >= STORAGE_STATE)
        add_edge(drawing, box_of(drawing, buffer->name), box, flow, buffer);
    else
        EACH (const struct op, writer, buffer->writers)
            if (writer->live && writer->position < reader->position)
                add_edge(drawing, box_of(drawing, writer->name), box, flow, buffer);
}

static void add_edges_of(struct drawing *drawing, const struct op *op,
                         const struct binding *binding)
{
    const struct buffer *buffer = binding->buffer;
    if (gr_writes(binding) && buffer->storage == STORAGE_STATE) {
        /* All of a table's columns count as the table's, whichever node declared them. */
        const char *owner = buffer->table ? buffer->table->name : buffer->name;
        add_edge(drawing, box_of(drawing, op->name), box_of(drawing, owner), FLOW_UPDATE, buffer);
    } else if (gr_reads(binding)) {
        add_read(drawing, op, buffer, buffer->primal ? FLOW_GRADIENT : FLOW_DATA);
    }
    struct list latches = {0};
    for (size_t i = 0; i < COUNT_OF(binding->values) && binding->values[i]; i++)
        gr_collect_subjects(&drawing->context.arena, binding->values[i], EXPR_LATCH, &latches);
    /* A kernel's counts come with its buffers, and would only crowd the picture. */
    EACH (const struct latch, latch, latches)
        if (op->kind == OP_HOST || !(latch->source->is_count || latch->source->rows_of))
            add_read(drawing, op, latch->source, FLOW_NUMBER);
}

/* The buffer that `reference` names among the children or ports of a node, or NULL. */
static const struct buffer *buffer_within(struct arena *arena, const struct instance *node,
                                          const char *reference, uint32_t depth)
{
    if (!node || !reference || depth > MAX_FOLLOWED)
        return NULL;
    if (!node->body) {
        const struct binding *binding = gr_find_binding(&node->bindings, reference);
        return binding ? binding->buffer : NULL;
    }
    const char *dot = strchr(reference, '.');
    if (!dot)
        return buffer_within(arena, node, gr_doc_text(gr_doc_get(node->body, "outputs"), reference),
                             depth + 1);
    const char *child = gr_copy_text(arena, reference, (size_t)(dot - reference));
    return buffer_within(arena, gr_find_child(node, child), dot + 1, depth + 1);
}

/* As a graph would write it after the node's name. */
static const char *port_name(struct drawing *drawing, const struct buffer *buffer)
{
    struct arena *arena = &drawing->context.arena;
    if (buffer->primal)
        return gr_format(arena, "%s.grad", port_name(drawing, buffer->primal));
    const struct instance *box = box_of(drawing, buffer->name);
    struct list outputs =
        gr_doc_keys(&drawing->context, gr_doc_get(box ? box->body : NULL, "outputs"));
    EACH (const char, output, outputs)
        if (buffer_within(arena, box, output, 0) == buffer)
            return output;
    const char *dot = strchr(buffer->name, '.');
    return dot ? dot + 1 : buffer->name;
}

/* Inside quotes, where Graphviz would take \N for a name and &lt; for a character. */
static void print_text(const char *text, FILE *out)
{
    size_t length = 0;
    /* A character is never cut in two. */
    for (; text[length] && (length < MAX_LABEL_BYTES || (text[length] & 0xC0) == 0x80); length++) {
        char c = text[length];
        if (c == '"' || c == '\\')
            fputc('\\', out);
        if (c == '&')
            fputs("&amp;", out);
        else
            fputc((unsigned char)c < ' ' ? ' ' : c, out);
    }
    fputs(text[length] ? "..." : "", out);
}

static void print_box(const struct drawing *drawing, const struct instance *box)
{
    FILE *out = drawing->out;
    const struct doc *way = gr_type_setting(box->settings);
    const char *type = gr_same(way->key, "map")   ? way->text
                       : gr_same(way->key, "use") ? box->type->name
                                                  : way->key;
    fprintf(out, "  \"%s\" [label=\"%s", box->path, box->name);
    if (!gr_same(type, box->name)) {
        fputs("\\n(", out);
        print_text(type, out);
        fputc(')', out);
    }
    fprintf(out, "\"%s%s];\n",
            box->host   ? ", shape=ellipse"
            : box->body ? ", shape=box3d"
                        : "",
            gr_contains(&drawing->used, box) || box->host ? "" : ", color=gray, fontcolor=gray");
}

static void print_group(const struct drawing *drawing, const struct instance *group)
{
    EACH (const struct instance, child, group->children) {
        if (gr_contains(&drawing->boxes, child)) {
            print_box(drawing, child);
            continue;
        }
        fprintf(drawing->out, "  subgraph \"cluster %s\" {\n  label=\"%s\";\n", child->path,
                child->name);
        print_group(drawing, child);
        fputs("  }\n", drawing->out);
    }
}

static void print_edge(struct drawing *drawing, const struct edge *edge)
{
    static const char *const styles[] = {
        [FLOW_DATA] = "",
        [FLOW_NUMBER] = ", style=dotted",
        [FLOW_GRADIENT] = ", style=dashed, color=red3, fontcolor=red3",
        [FLOW_UPDATE] = ", style=bold, color=blue3, fontcolor=blue3, dir=back"};
    FILE *out = drawing->out;
    /* An update is laid out as if it ran from the state, which then stays at the top. */
    bool backwards = edge->flow == FLOW_UPDATE;
    fprintf(out, "  \"%s\" -> \"%s\" [label=\"", (backwards ? edge->to : edge->from)->path,
            (backwards ? edge->from : edge->to)->path);
    uint32_t count = edge->buffers.count;
    uint32_t named = count > MAX_LABEL_LINES + 1 ? MAX_LABEL_LINES : count;
    for (uint32_t i = 0; i < named; i++) {
        fputc(' ', out);
        print_text(port_name(drawing, edge->buffers.items[i]), out);
        fputs("\\l", out);
    }
    if (named < count)
        fprintf(out, " and %u more\\l", count - named);
    fprintf(out, "\"%s];\n", styles[edge->flow]);
}

static gr_status draw(void *argument)
{
    struct drawing *drawing = argument;
    find_boxes(drawing, drawing->graph->root);
    EACH (const struct op, op, drawing->graph->ops) {
        gr_push_once(&drawing->context.arena, &drawing->used, box_of(drawing, op->name));
        EACH (const struct binding, binding, op->bindings)
            add_edges_of(drawing, op, binding);
    }
    fputs("digraph graphrun {\n"
          "  graph [fontname=Helvetica, labeljust=l, color=gray50, ranksep=0.3];\n"
          "  node [fontname=Helvetica, shape=box];\n"
          "  edge [fontname=Helvetica, fontsize=10];\n",
          drawing->out);
    print_group(drawing, drawing->graph->root);
    EACH (const struct edge, edge, drawing->edges)
        print_edge(drawing, edge);
    fputs("}\n", drawing->out);
    return GR_OK;
}

gr_status gr_graph_print_dot(const gr_graph *graph, FILE *out)
{
    struct drawing drawing = {{.library = graph->context.library}, graph, .out = out};
    gr_status status = gr_guard(&drawing.context, draw, &drawing);
    gr_context_free(&drawing.context);
    return status;
}
