/* `map:` nodes: writes the kernel around one Slang expression, from the types of its inputs. */
#include "expand/expand.h"

#include <ctype.h>
#include <string.h>

/* The kernel's text, in the parts that grow with each input. */
struct kernel_text {
    const char *declarations, *parameters, *arguments;
    const char *model; /* the first buffer, whose shape the others must have */
    const char *type;
};

static bool is_identifier(const char *text)
{
    return *text && gr_reference_length(text) == strlen(text) && !strpbrk(text, "$.-");
}

static bool is_single_number(struct expander *expander, const struct buffer *buffer)
{
    return gr_scalar_of(buffer) &&
           gr_is_constant(gr_product(expander->graph, buffer->shape, 0, buffer->rank), 1);
}

static void add_input(struct expander *expander, struct kernel_text *text, const char *name,
                      const struct buffer *buffer)
{
    struct arena *arena = expander->arena;
    const char *type = buffer ? buffer->type.name : "float";
    if (buffer && !text->model) {
        text->model = name;
        text->type = text->type ? text->type : type;
    }
    text->declarations = buffer
                             ? gr_format(arena, "%s[Shape(\"shape(%s)\")] uniform In<%s> %s; ",
                                         text->declarations, text->model, type, name)
                             : gr_format(arena, "%suniform float %s; ", text->declarations, name);
    text->parameters = gr_format(arena, "%s, %s %s", text->parameters, type, name);
    text->arguments = gr_format(arena, "%s, %s%s", text->arguments, name, buffer ? "[row, k]" : "");
}

/* Returns false after an error. */
static bool read_key(struct expander *expander, struct instance *instance,
                     const struct doc *setting, struct kernel_text *text)
{
    bool is_import = gr_same(setting->key, "import");
    if (is_import || gr_same(setting->key, "type")) {
        const char *name = gr_as_text(expander, gr_written(setting, instance->scope));
        if (name && is_import)
            text->declarations =
                gr_format(expander->arena, "import %s; %s", name, text->declarations);
        else if (name)
            text->type = name;
        return name;
    }
    if (!is_identifier(setting->key)) {
        gr_error(expander->context, "wrong-name", setting->key_place,
                 "a map's input is named by letters, digits and '_'");
        return false;
    }
    struct value value = gr_follow(expander, gr_written(setting, instance->scope));
    bool is_buffer = value.kind == VALUE_BUFFER;
    if (gr_same(setting->key, "into") || gr_same(setting->key, "add_to"))
        text->type = is_buffer ? value.buffer->type.name : text->type;
    else
        add_input(expander, text, setting->key,
                  is_buffer && !is_single_number(expander, value.buffer) ? value.buffer : NULL);
    return value.kind != VALUE_ERROR;
}

const struct node_type *gr_map_kernel(struct expander *expander, struct instance *instance)
{
    struct arena *arena = expander->arena;
    const struct doc *map = gr_doc_get(instance->settings, "map");
    struct kernel_text text = {"", "", "", NULL, NULL};
    if (strstr(map->text, "random."))
        text.declarations = "import random; uniform Random random; ";
    bool sound = true;
    EACH (const struct doc, setting, instance->settings->children)
        if (!gr_is_common_key(instance, setting->key))
            sound &= read_key(expander, instance, setting, &text);
    bool adds = gr_doc_get(instance->settings, "add_to");
    bool overwrites = gr_doc_get(instance->settings, "into");
    if (sound && (!text.model || (adds && overwrites)))
        gr_error(expander->context, "wrong-form", instance->place,
                 "a map needs a buffer among its inputs, and at most one of 'into' and 'add_to'");
    if (!sound || !text.model || (adds && overwrites))
        return NULL;

    const char *target = adds ? "add_to" : overwrites ? "into" : "result";
    const char *model = text.model;
    /* All on one line, so that the compiler's messages give the line of the map. */
    char *code = gr_format(arena,
                           "%s[Shape(\"shape(%s)\")] uniform %s<%s> %s; "
                           "%s element(uint row, uint k%s) { return %s; } "
                           "[Threads(\"size(%s)\")] [numthreads(256, 1, 1)] void main() { "
                           "if (threadIndex() >= %s.size) return; "
                           "uint row = threadIndex() / %s.width, k = threadIndex() %% %s.width; "
                           "%s%selement(row, k%s)); }",
                           text.declarations, model, adds ? "AddAll" : "Out", text.type, target,
                           text.type, text.parameters, map->text, model, model, model, model,
                           target, adds ? ".add(row, k, " : "[row, k] = (", text.arguments);
    for (char *at = code; *at; at++)
        if (isspace((unsigned char)*at))
            *at = ' ';
    return gr_inline_kernel(expander->context,
                            gr_doc_new(expander->context, DOC_SCALAR, code, map->place));
}
