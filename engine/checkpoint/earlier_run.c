#include "checkpoint/earlier_run.h"

#include "util/path.h"

enum { MAX_NAMED = 4 };

/* A string or number of a stored record, as messages give it. */
static const char *text_of(struct arena *arena, const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    if (json_is_number(value))
        return gr_text_format(arena, "%.17g", json_number_value(value));
    return json_is_string(value) ? json_string_value(value) : "absent";
}

/* ---- Settings ---- */

/* Whose changes count: those in the user's files and arguments, or in the shipped graphs. */
enum author { ANYONE, USER, RELEASE };

struct changes {
    struct arena *arena;
    enum author author;
    const char *ignored; /* the name of a parameter, or NULL */
    const struct context *context;
    const char *folder; /* the run's, absolute; or NULL */
    const char *text;
    uint32_t count;
};

static void add_change(struct changes *changes, const char *name, const char *before,
                       const char *now)
{
    const char *earlier =
        changes->count ? gr_text_format(changes->arena, "%s; ", changes->text) : "";
    if (++changes->count <= MAX_NAMED)
        changes->text = gr_text_format(changes->arena, "%s%s was %.80s, and is %.80s", earlier,
                                       name, before, now);
    else if (changes->count == MAX_NAMED + 1)
        changes->text = gr_text_format(changes->arena, "%sand more", earlier);
}

static const char *describe(const struct doc *doc)
{
    if (!doc || doc->kind == DOC_NULL)
        return "absent";
    return doc->kind == DOC_SCALAR && !strchr(doc->text, '\n') ? doc->text : "given";
}

static bool is_equal(const struct doc *a, const struct doc *b)
{
    if (!a || !b)
        return gr_doc_is_set(a) == gr_doc_is_set(b);
    if (a->kind != b->kind || a->children.count != b->children.count)
        return false;
    EACH (const struct doc, child, a->children)
        if (!is_equal(child, b->children.items[child_index]))
            return false;
    return a->kind != DOC_SCALAR || gr_text_equal(a->text, b->text);
}

/* Whether a file has moved with the run's folder: the path is the same below the nearest folder
 * that now holds both. Its contents are compared as data. */
static bool has_moved_along(const char *folder, const struct doc *before, const struct doc *now)
{
    if (!folder || !before || !now || before->kind != DOC_SCALAR || now->kind != DOC_SCALAR ||
        !gr_path_is_absolute(before->text) || !gr_path_is_absolute(now->text))
        return false;
    size_t below = 0;
    for (size_t i = 0; folder[i] && folder[i] == now->text[i]; i++)
        below = folder[i] == '/' ? i : below;
    return gr_text_ends_with(before->text, now->text + below);
}

static void compare(struct changes *changes, const char *name, const struct doc *before,
                    const struct doc *now, struct location around)
{
    if (!before || !now || before->kind != DOC_MAPPING || now->kind != DOC_MAPPING) {
        bool counts = changes->author == ANYONE ||
                      gr_location_is_users(changes->context, now ? now->location : around) ==
                          (changes->author == USER);
        if (counts && !gr_text_equal(name, changes->ignored) && !is_equal(before, now) &&
            !has_moved_along(changes->folder, before, now))
            add_change(changes, *name ? name : "the graph", describe(before),
                       gr_text_equal(describe(before), describe(now)) ? "different"
                                                                      : describe(now));
        return;
    }
    const char *dot = *name ? "." : "";
    EACH (const struct doc, child, now->children)
        compare(changes, gr_text_format(changes->arena, "%s%s%s", name, dot, child->key),
                gr_doc_get(before, child->key), child, now->location);
    EACH (const struct doc, child, before->children)
        if (!gr_doc_get(now, child->key))
            compare(changes, gr_text_format(changes->arena, "%s%s%s", name, dot, child->key), child,
                    NULL, now->location);
}

static const char *compare_graphs(const struct earlier_run *earlier, enum author author,
                                  const char *ignored)
{
    struct changes changes = {&earlier->context->arena, author, ignored,
                              .context = earlier->context};
    char folder[PATH_MAX];
    if (gr_path_resolve(earlier->folder, folder))
        changes.folder = gr_text_format(changes.arena, "%s/", folder);
    const struct doc *before = earlier->graph, *now = earlier->now->graph->file;
    if (before) {
        compare(&changes, "", gr_doc_get(before, "params"), gr_doc_get(now, "params"),
                now->location);
        compare(&changes, "", gr_doc_get(before, "nodes"), gr_doc_get(now, "nodes"), now->location);
    }
    return changes.text;
}

const char *gr_earlier_run_changed_settings(const struct earlier_run *earlier)
{
    return compare_graphs(earlier, ANYONE, NULL);
}

const char *gr_earlier_run_changed_work(const struct earlier_run *earlier)
{
    return compare_graphs(earlier, ANYONE, "max_vram");
}

/* ---- Releases ---- */

bool gr_names_share_node(const char *a, const char *b)
{
    size_t length = strcspn(a, "/.");
    return length == strcspn(b, "/.") && strncmp(a, b, length) == 0;
}

bool gr_earlier_run_is_other_release(const struct earlier_run *earlier)
{
    return !gr_text_equal(gr_json_get_text(earlier->json, "release"), earlier->now->release);
}

/* Whether a parameter that the settings name has another value. */
static bool names_changed_parameter(const struct doc *settings, const struct doc *before,
                                    const struct doc *now)
{
    EACH (const struct doc, child, settings->children)
        if (names_changed_parameter(child, before, now))
            return true;
    return ANY(const struct doc, parameter, gr_doc_members(now),
               settings->kind == DOC_SCALAR && gr_text_has_word(settings->text, parameter->key) &&
                   !is_equal(gr_doc_get(before, parameter->key), parameter));
}

/* Of the node in the graph's file that has this buffer. */
static bool has_same_settings(const struct earlier_run *earlier, const char *buffer)
{
    const struct doc *now = earlier->now->graph->file;
    EACH (const struct doc, node, gr_doc_get(now, "nodes")->children)
        if (gr_names_share_node(node->key, buffer))
            return is_equal(gr_doc_get(gr_doc_get(earlier->graph, "nodes"), node->key), node) &&
                   !names_changed_parameter(node, gr_doc_get(earlier->graph, "params"),
                                            gr_doc_get(now, "params"));
    return false;
}

bool gr_earlier_run_blames_release(const struct earlier_run *earlier, const char *buffer)
{
    return gr_earlier_run_is_other_release(earlier) && has_same_settings(earlier, buffer);
}

/* Otherwise the same command would continue the run with a different shipped graph. */
static void require_same_recipe(const struct earlier_run *earlier)
{
    if (gr_text_equal(gr_json_get_text(earlier->json, "first_release"), earlier->now->release))
        return;
    const char *changed = compare_graphs(earlier, RELEASE, NULL);
    if (changed)
        gr_diag_fatal(
            earlier->context, "other-graph", NOWHERE,
            "cannot resume %s: it was begun under another release, and the shipped graph has "
            "changed since: %s",
            earlier->path, changed);
}

const char *gr_earlier_run_changed_platform(const struct earlier_run *earlier)
{
    struct arena *arena = &earlier->context->arena;
    const json_t *stored = earlier->json;
    const char *const platform[][3] = {
        {"the shaders' hash", text_of(arena, json_object_get(stored, "xxh3"), "shaders"),
         earlier->now->shaders_hash},
        {"the device", text_of(arena, stored, "device"), earlier->now->device},
        {"the driver", text_of(arena, stored, "driver"), earlier->now->driver}};
    struct changes changes = {.arena = arena};
    for (size_t i = 0; i < COUNT_OF(platform); i++)
        if (!gr_text_equal(platform[i][1], platform[i][2]))
            add_change(&changes, platform[i][0], platform[i][1], platform[i][2]);
    return changes.text;
}

/* ---- Data ---- */

/* NULL if there is none. A difference with a lower `rank` is more useful in a message. */
static const char *data_difference(struct arena *arena, const struct data_source *data,
                                   const json_t *set, int *rank)
{
    const char *count = gr_text_format(arena, "%u", data->set->items.count);
    *rank = 0;
    if (!gr_text_equal(count, text_of(arena, set, "items")))
        return gr_text_format(arena, "'%s' had %s items, and now has %s", data->name,
                              text_of(arena, set, "items"), count);
    *rank = 1;
    if (!gr_text_equal(data->first_shape, text_of(arena, set, "first_shape")))
        return gr_text_format(arena, "'%s' was of size %s, and now is of size %s", data->name,
                              text_of(arena, set, "first_shape"), data->first_shape);
    *rank = 2;
    /* The bytes of a type that a later release has changed say nothing. */
    bool same_type = gr_text_equal(gr_text_format(arena, "%u", data->set->items.element_size),
                                   text_of(arena, set, "element_bytes"));
    return same_type && !gr_text_equal(data->hash, text_of(arena, set, "xxh3"))
               ? gr_text_format(arena, "'%s' has other contents", data->name)
               : NULL;
}

/* Whether the earlier run has put a result in the place of the file that these items came from. */
static bool was_replaced(struct arena *arena, const struct earlier_run *earlier,
                         const struct data_source *data)
{
    const gr_graph *graph = earlier->now->graph;
    const char *own = gr_text_format(arena, "%s/", graph->files.run_folder.path);
    EACH (const struct path_use, input, graph->files.path_uses)
        if (input->node == data->set->owner && input->use == GR_READS_PATH)
            EACH (const struct path_use, output, graph->files.path_uses)
                if (output->use == GR_WRITES_FILE && gr_text_starts_with(output->path, own) &&
                    gr_file_is_same(input->path, gr_path_join(arena, earlier->folder,
                                                              output->path + strlen(own))))
                    return has_same_settings(earlier, data->name);
    return false;
}

static const char *find_other_data(const struct earlier_run *earlier)
{
    const json_t *sets = json_object_get(earlier->json, "data");
    struct arena *arena = &earlier->context->arena;
    if (!json_is_array(sets))
        return "it has no record of its data";
    const char *best = NULL;
    int best_rank = 0;
    bool any = false;
    EACH (const struct data_source, data, earlier->now->data) {
        const json_t *set = gr_provenance_find_data(earlier->now->graph, earlier->json, data->name);
        int rank = 0;
        const char *difference = set && !was_replaced(arena, earlier, data)
                                     ? data_difference(arena, data, set, &rank)
                                     : NULL;
        any |= set != NULL;
        bool revised = json_number_value(json_object_get(set, "revision")) < data->set->same_since;
        if (difference && rank > 0 && revised) {
            gr_log_print(earlier->context->library.log, GR_WARNING, "changed-since", NOWHERE,
                         "since the run began: %s, as this release reads its files differently",
                         difference);
        } else if (difference && (!best || rank < best_rank)) {
            best = difference;
            best_rank = rank;
        }
    }
    return any || !json_array_size(sets)
               ? best
               : gr_text_format(arena, "it read '%s', which this graph lacks",
                                text_of(arena, json_array_get(sets, 0), "name"));
}

void gr_earlier_run_require_same(const struct earlier_run *earlier)
{
    struct arena *arena = &earlier->context->arena;
    require_same_recipe(earlier);
    const char *const fixed[][2] = {
        {"steps", gr_text_format(arena, "%u", earlier->now->graph->steps)},
        {"seed", earlier->now->seed}};
    for (size_t i = 0; i < COUNT_OF(fixed); i++)
        if (!gr_text_equal(text_of(arena, earlier->json, fixed[i][0]), fixed[i][1]))
            gr_diag_error(earlier->context, "other-graph", NOWHERE,
                          "cannot resume %s: it is from a run with %s=%s, not %s", earlier->path,
                          fixed[i][0], text_of(arena, earlier->json, fixed[i][0]), fixed[i][1]);
    const char *other = find_other_data(earlier);
    if (other)
        gr_diag_error(earlier->context, "other-data", NOWHERE,
                      "cannot resume %s: it is from other data: %s", earlier->path, other);
}

bool gr_earlier_run_is_repeated(const struct earlier_run *earlier)
{
    if (compare_graphs(earlier, USER, NULL) || find_other_data(earlier))
        return false;
    require_same_recipe(earlier);
    return !gr_earlier_run_changed_settings(earlier);
}
