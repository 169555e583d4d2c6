/* `graphrun nodes`: what each node declares about itself. */
#include "base/files.h"
#include "kernel/node_type.h"

#include <stdlib.h>
#include <string.h>

struct request {
    struct context context;
    const char *name;
    FILE *out;
};

static void print_row(FILE *out, const char *name, const char *form, const char *help)
{
    fprintf(out, "  %-22s %-*s%s%s\n", name, *help ? 34 : 0, form, *help ? " " : "", help);
}

static const char *describe_field(struct arena *arena, const struct field *field)
{
    static const char *const accesses[] = {"reads", "writes", "updates", "adds to", "adds to"};
    static const char *const kinds[] = {[FIELD_NUMBER] = "number", [FIELD_CONSTANT] = "constant",
                                        [FIELD_TEXT] = "text",     [FIELD_NODE] = "node",
                                        [FIELD_PORT] = "",         [FIELD_GIVEN] = "result"};
    const char *text = kinds[field->kind];
    const char *type = field->any_floats  ? "any floats"
                       : field->type.name ? field->type.name
                                          : "any type";
    if (field->kind == FIELD_PORT || field->kind == FIELD_LIST)
        text = gr_format(arena, "%s %s", accesses[field->access], type);
    else if (field->type.name && field->kind != FIELD_NODE)
        text = gr_format(arena, "%s %s", field->type.name, text);
    if (field->table)
        text = gr_format(arena, "%s column", text);
    if (field->shape)
        text = gr_format(arena, "%s [%s]", text, field->shape->text);
    if (field->fallback)
        return gr_format(arena, "%s = %s", text, field->fallback->text);
    return field->optional ? gr_format(arena, "%s, optional", text) : text;
}

static void print_entries(struct request *request, const struct doc *mapping, bool outputs)
{
    struct arena *arena = &request->context.arena;
    if (!mapping)
        return;
    EACH (const struct doc, entry, mapping->children) {
        const char *form = outputs                     ? "result"
                           : entry->kind == DOC_NULL   ? "optional"
                           : entry->kind != DOC_SCALAR ? "a mapping"
                           : gr_same(entry->text, "required")
                               ? "required"
                               : gr_format(arena, "= %s", entry->text);
        print_row(request->out, entry->key, form,
                  gr_trailing_comment(arena, entry->key_place, "#"));
    }
}

static const char *kind_name(const struct node_type *type)
{
    static const char *const names[] = {"kernel", "host", "composite", "engine", "engine"};
    return names[type->kind];
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static gr_status print_nodes(void *argument)
{
    struct request *request = argument;
    struct context *context = &request->context;
    if (!request->name) {
        struct list names = gr_node_type_names(context, NOWHERE);
        qsort(names.items, names.count, sizeof(void *), compare_names);
        EACH (const char, name, names) {
            const struct node_type *type = gr_find_node_type(context, name, NOWHERE);
            if (type)
                fprintf(request->out, "%-22s %-10s %.*s\n", name, kind_name(type),
                        (int)strcspn(type->help, "\n"), type->help);
        }
        return GR_OK;
    }
    /* A node in the working folder is found too. */
    const struct source here = {.path = "graphrun nodes"};
    const struct node_type *type =
        gr_find_node_type(context, request->name, (struct place){.source = &here});
    if (!type || context->error_count)
        return GR_BAD_INPUT;
    fprintf(request->out, "%s (%s%s%s)\n\n%s\n\n", type->name, kind_name(type),
            type->path ? ", " : "", type->path ? type->path : "", type->help);
    EACH (const struct field, field, type->fields)
        print_row(request->out, field->pattern ? field->pattern->text : field->name,
                  describe_field(&context->arena, field), field->help);
    print_entries(request, gr_doc_get(type->file, "params"), false);
    print_entries(request, gr_doc_get(type->file, "outputs"), true);
    return GR_OK;
}

gr_status gr_library_print_nodes(const gr_library *library, const char *name, FILE *out)
{
    struct request request = {.context.library = *library, .name = name, .out = out};
    gr_status status = gr_guard(&request.context, print_nodes, &request);
    gr_context_free(&request.context);
    return status;
}
