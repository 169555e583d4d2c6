#include "expand/names.h"

#include "diag/suggest.h"
#include "expand/bind.h"
#include "expand/bypass.h"
#include "expand/convert.h"
#include "expand/lists.h"
#include "expand/rerun.h"
#include "expand/saved_rerun.h"
#include "expand/stand_ins.h"
#include "expand/timing.h"
#include "expand/wraps.h"

#include <xxhash.h>

enum { MAX_DEPTH = 1024, MAX_LOOKUPS = 1 << 20, MAX_STEPS = 10000000 };

static const char *const BUILT_IN_NAMES[] = {"step",     "steps", "iteration", "seed", "node_id",
                                             "training", "held",  "true",      "false"};

void gr_expander_enter(struct expander *expander, struct location location)
{
    if (++expander->depth > MAX_DEPTH || ++expander->lookups > MAX_LOOKUPS)
        gr_diag_fatal(expander->context, "limit", location,
                      "this value depends on itself, or on too long a chain of others");
}

void gr_expander_leave(struct expander *expander)
{
    expander->depth--;
}

struct value gr_value_written(const struct doc *doc, struct instance *scope)
{
    if (!doc)
        return (struct value){VALUE_NULL, .instance = scope};
    return (struct value){.kind = gr_doc_is_set(doc) ? VALUE_WRITTEN : VALUE_NULL,
                          .location = doc->location,
                          .doc = doc,
                          .instance = scope};
}

static bool starts_name(char c)
{
    return isalpha((unsigned char)c) || c == '_';
}

size_t gr_reference_length(const char *text)
{
    size_t length = text[0] == '$';
    if (!starts_name(text[length]))
        return 0;
    /* A hyphen before a letter is part of a name: `a - b` and `a-1` subtract, `a-b` does not. */
    while (starts_name(text[length]) || isdigit((unsigned char)text[length]) ||
           ((text[length] == '-' || text[length] == '.') && starts_name(text[length + 1])))
        length++;
    return length;
}

static struct value number_value(struct expr *number, struct location location)
{
    return (struct value){number ? VALUE_NUMBER : VALUE_ERROR, location, .number = number};
}

static struct value node_value(struct instance *instance, const char *group,
                               struct location location)
{
    return (struct value){instance->broken ? VALUE_ERROR : VALUE_NODE, location,
                          .instance = instance, .text = group};
}

static struct value child_value(struct expander *expander, struct instance *child,
                                struct location location)
{
    struct value column;
    if (child->saved && gr_saved_rerun_find(expander, child, NULL, &column))
        return column;
    if (!child->deciding_type) {
        gr_instance_complete_type(expander, child);
        return node_value(child, "", location);
    }
    gr_diag_error(expander->context, "cycle", location,
                  "the type of '%s' depends on the node itself", child->path);
    return (struct value){VALUE_ERROR};
}

static struct value parameter_value(struct expander *expander, struct instance *composite,
                                    const struct doc *declared)
{
    if (!composite->scope)
        gr_list_push_unique(expander->arena, &expander->used, declared);
    const struct doc *setting = gr_doc_get(composite->settings, declared->key);
    struct value value =
        gr_value_follow_parameters(expander, gr_value_written(setting, composite->scope));
    if (value.kind != VALUE_NULL)
        return value;
    /* If it were resolved again for this reader, it would see stand-ins. */
    if (!composite->scope && expander->reader && expander->steps &&
        gr_text_equal(declared->key, "steps"))
        return number_value(gr_scope_steps(expander, composite), declared->location);
    if (!gr_text_equal(declared->text, "required"))
        return gr_value_written(declared, composite);
    if (composite->scope)
        gr_diag_error(expander->context, "missing-setting", composite->location, "'%s' needs '%s'",
                      composite->path, declared->key);
    else
        gr_diag_error(expander->context, "missing-setting", declared->key_location,
                      "this graph needs %s=... on the command line", declared->key);
    return (struct value){VALUE_ERROR};
}

/* A field, or a group of fields, of a kernel or host node. False if there is neither. */
static bool find_field(struct expander *expander, struct value node, const char *name,
                       const struct doc *asker, struct value *found)
{
    const char *full = gr_text_format(expander->arena, "%s%s", node.text, name);
    const char *group = gr_text_format(expander->arena, "%s.", full);
    EACH (const struct field, field, node.instance->type->fields) {
        if (gr_text_equal(field->name, full) && !(asker && asker == field->fallback)) {
            *found = gr_instance_field(expander, node.instance, field_index);
            return true;
        }
        if (gr_text_starts_with(field->name, group)) {
            *found = node_value(node.instance, group, node.location);
            return true;
        }
    }
    return false;
}

static void list_names(struct expander *expander, const struct instance *instance,
                       const char *group, bool from_inside, struct list *names)
{
    struct arena *arena = expander->arena;
    const char *parts[] = {from_inside || !instance->type ? "nodes" : "outputs", "params"};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        EACH (const struct doc, member, gr_doc_members(gr_doc_get(instance->body, parts[i])))
            gr_list_push(arena, names, member->key);
    if (instance->type)
        EACH (const struct field, field, instance->type->fields)
            if (field->kind != FIELD_LIST && gr_text_starts_with(field->name, group))
                gr_list_push(arena, names, field->name + strlen(group));
}

struct expr *gr_expander_steps(struct expander *expander)
{
    const struct doc *declared = gr_doc_get(gr_doc_get(expander->root->body, "params"), "steps");
    if (expander->steps)
        return expander->steps;
    struct expr *steps = gr_expr_constant(expander->pool, 1);
    struct instance *reader = expander->reader;
    expander->reader = NULL;
    if (declared)
        steps =
            gr_value_as_constant(expander, gr_value_written(declared, expander->root), "'steps'");
    expander->reader = reader;
    if (!steps)
        gr_diag_stop_if_errors(expander->context);
    else if (declared && !(steps->constant >= 0 && steps->constant <= MAX_STEPS &&
                           steps->constant == floor(steps->constant)))
        gr_diag_fatal(expander->context, "out-of-range", declared->location,
                      "'steps' must be a whole number from 0 to %d", MAX_STEPS);
    expander->steps = steps;
    return steps;
}

struct expr *gr_scope_steps(struct expander *expander, const struct instance *scope)
{
    return scope && scope->saved ? scope->saved->steps : gr_expander_steps(expander);
}

struct expr *gr_scope_step(struct expander *expander, const struct instance *scope)
{
    return scope && scope->saved ? scope->saved->steps
                                 : gr_expr_leaf(expander->pool, EXPR_STEP, NULL, 0);
}

static bool find_built_in(struct expander *expander, const char *name, struct value from,
                          struct value *found)
{
    struct expr_pool *pool = expander->pool;
    struct instance *root = from.instance;
    while (root->scope)
        root = root->scope;
    const struct doc *seed = gr_doc_get(gr_doc_get(root->body, "params"), "seed");
    /* A copy draws the numbers that its original does, and is in no loop. */
    const struct instance *original = from.instance->original;
    const char *path = original ? original->path : from.instance->path;
    path = path ? path : "";
    struct copy *reader = gr_copy_of(expander->reader);
    if (reader) {
        reader->reads_node_id |= gr_text_equal(name, "node_id");
        reader->reads_training |= gr_text_equal(name, "training");
    }
    struct expr *number = NULL;
    if (gr_text_equal(name, "seed") && seed) {
        *found = gr_value_written(seed, root);
        return true;
    }
    if (gr_text_equal(name, "step"))
        number = gr_scope_step(expander, from.instance);
    else if (gr_text_equal(name, "iteration"))
        number = original ? gr_expr_constant(pool, 0) : gr_expr_leaf(pool, EXPR_ITERATION, NULL, 0);
    else if (gr_text_equal(name, "training"))
        number = gr_expr_constant(pool, !original);
    else if (gr_text_equal(name, "held"))
        number = expander->graph->options.stepped
                     ? gr_expr_leaf(pool, EXPR_GIVEN, &expander->graph->held, GIVEN_BY_STEP)
                     : gr_expr_constant(pool, 0);
    else if (gr_text_equal(name, "steps"))
        number = gr_scope_steps(expander, from.instance);
    else if (gr_text_equal(name, "node_id"))
        number = gr_expr_constant(pool, XXH32(path, strlen(path), 0));
    else if (IS_ONE_OF(name, "true", "True", "TRUE"))
        number = gr_expr_constant(pool, 1);
    else if (IS_ONE_OF(name, "false", "False", "FALSE", "seed"))
        number = gr_expr_constant(pool, 0);
    *found = number_value(number, from.location);
    return number;
}

/* A group sees the names around it, and a composite does not. */
static struct instance *outer_scope(const struct instance *instance)
{
    return instance->type ? NULL : instance->scope;
}

static bool report_removed(struct expander *expander, const char *name, struct value from)
{
    for (struct instance *scope = from.instance; scope; scope = outer_scope(scope)) {
        const struct doc *nodes = gr_doc_get(scope->body, "nodes");
        if (nodes && from.location.line)
            EACH (const struct doc, removal, nodes->removed)
                if (gr_text_equal(removal->key, name)) {
                    gr_diag_error(expander->context, "removed-node", removal->key_location,
                                  "'%s' is removed here, but line %u of '%s' still uses it", name,
                                  from.location.line, from.location.source->path);
                    return true;
                }
    }
    return false;
}

static struct value look_up(struct expander *expander, const char *name, bool parameters_first,
                            struct value from)
{
    struct value found = {VALUE_ERROR};
    struct instance *scope = from.instance;
    if (!scope->body &&
        find_field(expander, node_value(scope, "", from.location), name, from.doc, &found))
        return found;
    for (; scope && scope->body; scope = outer_scope(scope)) {
        const struct doc *params = gr_doc_get(scope->body, "params");
        const struct doc *declared = gr_doc_get(params, name);
        struct instance *child = gr_instance_child(scope, name);
        /* Searching long lists counts towards the limit on look-ups. */
        if (declared)
            expander->lookups += (params->children.count + scope->children.count) / 256;
        /* In `seed: seed`, the default cannot mean the parameter itself. */
        if (declared && declared != from.doc && (parameters_first || !child))
            return parameter_value(expander, scope, declared);
        if (child)
            return child_value(expander, child, from.location);
    }
    if (find_built_in(expander, name, from, &found))
        return found;
    if (report_removed(expander, name, from))
        return (struct value){VALUE_ERROR};

    struct list names = {0};
    for (scope = from.instance; scope; scope = outer_scope(scope))
        list_names(expander, scope, "", true, &names);
    for (size_t i = 0; i < COUNT_OF(BUILT_IN_NAMES); i++)
        gr_list_push(expander->arena, &names, BUILT_IN_NAMES[i]);
    const char *hint = gr_name_suggest_nearest(expander->context, name, &names);
    if (IS_ONE_OF(name, "yes", "no", "on", "off"))
        hint = "; write true or false";
    const char *first = gr_text_copy(expander->arena, name, strcspn(name, "-"));
    if (!gr_text_equal(first, name) && gr_list_has_text(&names, first))
        hint = "; to subtract, put spaces around '-'";
    gr_diag_error(expander->context, "unknown-name", from.location,
                  "'%s' is not a number, nor the name of a node or parameter%s", name, hint);
    return (struct value){VALUE_ERROR};
}

static bool find_member(struct expander *expander, struct value owner, const char *name,
                        struct value *found)
{
    struct instance *instance = owner.instance;
    if (owner.kind == VALUE_BUFFER && gr_text_equal(name, "grad")) {
        *found = (struct value){VALUE_BUFFER, .buffer = gr_buffer_gradient(expander, owner.buffer)};
        return true;
    }
    if (owner.kind == VALUE_WRITTEN) {
        *found = gr_value_written(gr_doc_get(owner.doc, name), instance);
        return found->doc;
    }
    if (owner.kind != VALUE_NODE)
        return false;
    if (!instance->body && instance->type->kind == NODE_RERUN)
        return gr_rerun_member(expander, instance, name, found);
    if (instance->original && !*owner.text && gr_mirror_member(expander, &owner, name, found))
        return true;
    instance = owner.instance;
    struct instance *stand_in = *owner.text ? NULL : gr_stand_in_for(expander, instance, name);
    instance = stand_in ? stand_in : instance;
    if (expander->passed)
        gr_list_push_unique(expander->arena, expander->passed, instance);
    if (!instance->body) {
        bool has_field = find_field(expander, owner, name, NULL, found);
        if (has_field && instance->original && found->kind == VALUE_BUFFER)
            *found = gr_bypass_port(expander, gr_copy_of(instance), *found);
        return has_field;
    }
    const struct doc *output = gr_doc_get(gr_doc_get(instance->body, "outputs"), name);
    const struct doc *declared = gr_doc_get(gr_doc_get(instance->body, "params"), name);
    struct instance *child = gr_instance_child(instance, name);
    if (output)
        *found = gr_value_written(output, instance);
    else if (declared)
        *found = parameter_value(expander, instance, declared);
    else if (child)
        *found = child_value(expander, child, owner.location);
    return output || declared || child;
}

/* An error is blamed where the member is named, unless the library names what the user wrote. */
static struct location blame_for_member(struct expander *expander, struct value owner,
                                        struct value member)
{
    const struct context *context = expander->context;
    bool is_derived =
        owner.kind == VALUE_NODE && member.kind != VALUE_BUFFER &&
        memcmp(&member.location, &owner.instance->location, sizeof member.location) == 0;
    return !gr_location_is_users(context, owner.location) &&
                   gr_location_is_users(context, member.location) && !is_derived
               ? member.location
               : owner.location;
}

struct value gr_value_optional_member(struct expander *expander, struct value owner,
                                      const char *name)
{
    owner = gr_value_follow(expander, owner);
    struct value found = owner;
    if (owner.kind > VALUE_NULL && !find_member(expander, owner, name, &found))
        return (struct value){VALUE_NULL, .location = owner.location};
    found.location = blame_for_member(expander, owner, found);
    return found;
}

struct value gr_value_member(struct expander *expander, struct value owner, const char *name)
{
    owner = gr_value_follow(expander, owner);
    struct value found = owner;
    if (owner.kind == VALUE_ERROR || owner.kind == VALUE_NULL ||
        find_member(expander, owner, name, &found)) {
        found.location = blame_for_member(expander, owner, found);
        return found;
    }
    struct list names = {0};
    if (owner.kind == VALUE_NODE)
        list_names(expander, owner.instance, owner.text, false, &names);
    else if (owner.kind == VALUE_WRITTEN)
        names = gr_doc_keys(expander->context, owner.doc);
    else if (owner.kind == VALUE_BUFFER)
        gr_list_push(expander->arena, &names, "grad");
    if (owner.kind == VALUE_NODE && !gr_location_is_users(expander->context, owner.location) &&
        gr_location_is_users(expander->context, owner.instance->location))
        owner.location = owner.instance->location;
    gr_diag_error(expander->context, "unknown-port", owner.location, "%s has no '%s'%s",
                  gr_value_describe(expander, owner), name,
                  gr_name_suggest(expander->context, name, &names));
    return (struct value){VALUE_ERROR};
}

struct value gr_reference_resolve(struct expander *expander, const char *reference,
                                  struct value from)
{
    gr_expander_enter(expander, from.location);
    bool dollar = *reference == '$';
    reference += dollar;
    struct value value;
    size_t length = gr_wrapped_find(expander, reference, from.instance, &value);
    if (!length) {
        length = strcspn(reference, ".");
        value = look_up(expander, gr_text_copy(expander->arena, reference, length), dollar, from);
    } else if (!value.location.source) {
        value.location = from.location;
    }
    while (reference[length]) {
        reference += length + 1;
        length = strcspn(reference, ".");
        value = gr_value_member(expander, value, gr_text_copy(expander->arena, reference, length));
    }
    gr_expander_leave(expander);
    if (gr_location_is_users(expander->context, value.location))
        expander->suspect = value.location;
    return value;
}

/* Cuts the last argument off the text of a call, and gives it without the blanks around it. */
static const char *cut_last_argument(char *arguments)
{
    char *comma = strrchr(arguments, ',');
    if (!comma)
        return "";
    *comma = '\0';
    char *name = comma + 1 + strspn(comma + 1, " ");
    size_t length = gr_reference_length(name);
    if (name[length + strspn(name + length, " ")])
        return "";
    name[length] = '\0';
    return name;
}

/* choose(condition, a, b): the value that one of two names has. The other need not exist. */
static struct value choose(struct expander *expander, struct value call)
{
    const char *opened = strchr(call.doc->text, '(') + 1;
    size_t length = strlen(opened);
    bool closed = length && opened[length - 1] == ')';
    char *arguments = gr_text_copy(expander->arena, opened, closed ? length - 1 : 0);
    const char *otherwise = cut_last_argument(arguments);
    const char *then = cut_last_argument(arguments);
    if (!*then || !*otherwise) {
        gr_diag_error(expander->context, "expression", call.location,
                      "expected choose(condition, name, name)");
        return (struct value){VALUE_ERROR};
    }
    struct doc *written = gr_doc_new(expander->context, DOC_SCALAR, arguments, call.location);
    gr_expander_enter(expander, call.location);
    struct expr *condition = gr_value_as_constant(
        expander, gr_value_written(written, call.instance), "the condition of choose");
    gr_expander_leave(expander);
    if (!condition)
        return (struct value){VALUE_ERROR};
    const char *name = condition->constant != 0 ? then : otherwise;
    if (!ANY(const struct chosen, chosen, call.instance->chosen, chosen->call == call.doc))
        PUSH_NEW(expander->arena, &call.instance->chosen, struct chosen, call.doc, name);
    return gr_reference_resolve(expander, name, call);
}

bool gr_value_is_optional(struct value value)
{
    return value.kind == VALUE_WRITTEN && value.doc->kind == DOC_SCALAR &&
           gr_text_starts_with(value.doc->text, "optional(");
}

/* optional(node.port): null if there is no such node or port, or if the node is switched off. The
 * node may also be a $parameter that names one. */
static struct value optional(struct expander *expander, struct value call)
{
    const char *name = strchr(call.doc->text, '(') + 1;
    size_t length = gr_reference_length(name);
    if (!length || strcmp(name + length, ")") != 0) {
        gr_diag_error(expander->context, "expression", call.location,
                      "expected optional(NODE.PORT)");
        return (struct value){VALUE_ERROR};
    }
    const char *first = gr_text_copy(expander->arena, name, strcspn(name, ".)"));
    struct value wrapped;
    const char *whole = gr_text_copy(expander->arena, name, length);
    if (gr_wrapped_find(expander, whole, call.instance, &wrapped) == length)
        return wrapped;
    struct instance *node = NULL;
    for (struct instance *scope = call.instance; scope && !node; scope = outer_scope(scope))
        node = gr_instance_child(scope, first);
    struct value absent = {VALUE_NULL, .location = call.location};
    struct value value = node && !gr_instance_is_off(expander, node)
                             ? child_value(expander, node, call.location)
                             : absent;
    if (*first == '$' && call.instance)
        value = gr_reference_resolve(expander, first, call);
    for (name += strlen(first); *name == '.' && value.kind > VALUE_NULL;
         name += strcspn(name, ".)")) {
        name++;
        const char *key = gr_text_copy(expander->arena, name, strcspn(name, ".)"));
        value = gr_value_follow(expander, value);
        bool is_off = value.kind == VALUE_NODE && gr_instance_is_off(expander, value.instance);
        if (is_off || (value.kind > VALUE_NULL && !find_member(expander, value, key, &value)))
            value = absent;
    }
    return value;
}

static struct value follow(struct expander *expander, struct value value, bool bare_names)
{
    while (value.kind == VALUE_WRITTEN && value.doc->kind == DOC_SCALAR) {
        const char *text = value.doc->text;
        if (bare_names && gr_text_starts_with(text, "choose(")) {
            value = choose(expander, value);
            continue;
        }
        if (bare_names && gr_value_is_optional(value)) {
            /* What it gives may be another such call, even this one. */
            struct location asked = value.location;
            gr_expander_enter(expander, asked);
            value = gr_value_follow(expander, optional(expander, value));
            gr_expander_leave(expander);
            value.location =
                gr_location_is_users(expander->context, asked) ? asked : value.location;
            break;
        }
        size_t length = gr_reference_length(text);
        if (!length || text[length] || (!bare_names && *text != '$'))
            break;
        value = gr_reference_resolve(expander, text, value);
    }
    return value;
}

struct value gr_value_follow_parameters(struct expander *expander, struct value value)
{
    return follow(expander, value, false);
}

struct value gr_value_follow(struct expander *expander, struct value value)
{
    return follow(expander, value, true);
}

const char *gr_value_describe(struct expander *expander, struct value value)
{
    switch (value.kind) {
    case VALUE_WRITTEN:
        if (value.doc->kind == DOC_SCALAR)
            return gr_text_format(expander->arena, "'%s'", value.doc->text);
        return value.doc->kind == DOC_MAPPING ? "a mapping" : "a list";
    case VALUE_NUMBER:
        return "a number";
    case VALUE_TEXT:
        return gr_text_format(expander->arena, "the text '%s'", value.text);
    case VALUE_BUFFER:
        return gr_text_format(expander->arena, "the buffer '%s'", value.buffer->name);
    case VALUE_NODE:
        return gr_text_format(expander->arena, "the node '%s'", value.instance->path);
    default:
        return "nothing";
    }
}
