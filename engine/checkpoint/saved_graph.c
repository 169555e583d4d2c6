#include "checkpoint/saved_graph.h"

#include "ir/host.h"
#include "parse/graph_file.h"
#include "util/atomic_file.h"
#include "util/path.h"
#include "util/shell.h"

#define FILES_FOLDER "graph-files"

enum { MAX_FILE_BYTES = 1 << 28 };

void gr_host_give_run_folder(gr_host *host, const gr_run_folder *folder)
{
    gr_graph *graph = host->node->graph;
    if (!host->opening || !folder->path) {
        gr_host_fail(host, GR_FAILED, NULL, "it gives a run folder outside 'open', or no path");
    } else if (graph->options.may_run && !graph->files.run_folder.path) {
        graph->files.run_folder = *folder;
        graph->files.run_folder_node = host->node;
        graph->files.run_folder.path = gr_text_format(graph->arena, "%s", folder->path);
    }
}

void gr_host_unless_finished(gr_host *host, const char *folder)
{
    gr_graph *graph = host->node->graph;
    if (host->opening && graph->files.run_folder_node == host->node)
        graph->files.finished_folder = gr_text_format(graph->arena, "%s", folder);
}

/* Absolute, and ending in a slash. */
static const char *full_folder(struct arena *arena, const char *folder)
{
    char full[PATH_MAX];
    if (!gr_path_resolve(folder, full))
        return "/";
    return gr_text_format(arena, "%s%s", full, gr_text_ends_with(full, "/") ? "" : "/");
}

static const char *full_path(struct arena *arena, const char *path)
{
    return gr_text_format(arena, "%s%s", full_folder(arena, gr_path_folder(arena, path)),
                          gr_path_base_name(path));
}

/* The folders that inline code imported from, and those of the search path that gave something. */
static struct list used_folders(struct context *context, const struct list *files)
{
    struct list candidates = gr_search_path_folders(context);
    struct list folders = {0};
    for (uint32_t i = 0; i < context->inline_folders.count + candidates.count; i++) {
        uint32_t own = context->inline_folders.count;
        const char *folder = full_folder(&context->arena, i < own ? context->inline_folders.items[i]
                                                                  : candidates.items[i - own]);
        bool used = false;
        EACH (const char, file, *files)
            used |= gr_text_starts_with(file, folder) && !gr_text_equal(folder, "/");
        if (used && !gr_list_has_text(&folders, folder))
            gr_list_push(&context->arena, &folders, folder);
    }
    return folders;
}

/* Shortens `length` until that much of `first` is a folder that holds all the paths. */
static size_t shared_length(const char *first, size_t length, const struct list *paths)
{
    EACH (const char, path, *paths)
        while (length && (first[length - 1] != '/' || strncmp(first, path, length) != 0))
            length--;
    return length;
}

/* Files on different drives share nothing, and then each drive becomes a folder. */
static const char *copy_path(struct arena *arena, const char *full, size_t shared)
{
    const char *rest = shared ? full + shared : gr_text_replace(arena, full, ":", "");
    return gr_text_format(arena, FILES_FOLDER "/%s", rest + strspn(rest, "/"));
}

static void restate(struct context *context, struct doc *doc, const char *text)
{
    if (text && !gr_doc_can_hold(text))
        return;
    doc->kind = text ? DOC_SCALAR : DOC_NULL;
    doc->text = text ? gr_text_replace(&context->arena, text, "$", "$$") : "null";
}

static void restate_search(struct context *context, struct doc *file, const struct list *folders,
                           size_t shared)
{
    struct doc *search = gr_doc_new(context, DOC_SEQUENCE, NULL, NOWHERE);
    search->key = "search";
    EACH (const char, folder, *folders) {
        const char *copy = copy_path(&context->arena, folder, shared);
        if (gr_doc_can_hold(copy))
            gr_list_push(&context->arena, &search->children,
                         gr_doc_new(context, DOC_SCALAR, copy, NOWHERE));
    }
    struct list parts = {0};
    EACH (struct doc, part, file->children) {
        if (!gr_text_equal(part->key, "search"))
            gr_list_push(&context->arena, &parts, part);
        if (gr_text_equal(part->key, "version") && search->children.count)
            gr_list_push(&context->arena, &parts, search);
    }
    file->children = parts;
}

/* The copies keep their paths relative to each other, so they find each other as before. Returns
 * how much of a file's full path its copy drops. */
static size_t gather_files(gr_graph *graph, struct doc *file)
{
    struct context *context = &graph->context;
    struct arena *arena = &context->arena;
    struct list paths = {0};
    EACH (const char, path, context->own_files)
        gr_list_push(arena, &paths, full_path(arena, path));
    struct list folders = used_folders(context, &paths);
    const char *first = paths.count ? paths.items[0] : "/";
    size_t shared = shared_length(first, shared_length(first, strlen(first), &paths), &folders);
    restate_search(context, file, &folders, shared);
    EACH (const char, path, paths) {
        struct source *source = gr_source_read(arena, path, MAX_FILE_BYTES);
        if (!source) {
            gr_log_print(context->library.log, GR_WARNING, "unreadable", NOWHERE,
                         "the results will lack a copy of '%s': %s", path, strerror(errno));
            continue;
        }
        source->path = copy_path(arena, path, shared);
        gr_list_push(arena, &graph->files.copies, source);
    }
    return shared;
}

const char *gr_run_folder_path(gr_graph *graph, const char *name)
{
    return gr_text_format(graph->arena, "%s/%s", graph->files.run_folder.path, name);
}

static void will_write(gr_graph *graph, const char *name)
{
    PUSH_NEW(graph->arena, &graph->files.path_uses, struct path_use, NULL,
             gr_run_folder_path(graph, name), GR_WRITES_FILE);
}

void gr_saved_graph_prepare(gr_graph *graph, struct doc *file)
{
    struct context *context = &graph->context;
    if (!graph->files.run_folder.path)
        return;
    size_t shared = gather_files(graph, file);
    will_write(graph, "run.json");
    EACH (const struct source, source, graph->files.copies)
        will_write(graph, source->path);
    EACH (const struct restatement, restatement, graph->files.restatements) {
        const char *text = restatement->text;
        if (restatement->node_file) {
            struct arena *arena = &context->arena;
            const char *copy = copy_path(arena, full_path(arena, restatement->node_file), shared);
            text = gr_text_copy(arena, copy, (size_t)(strrchr(copy, '.') - copy));
        }
        restate(context, restatement->doc, text);
    }
    graph->text = gr_doc_emit(context, file);
}

const char *gr_saved_graph_so_far(gr_graph *graph)
{
    const struct list *all = &graph->files.restatements;
    struct doc *given = NEW_ARRAY(graph->arena, struct doc, all->count);
    EACH (const struct restatement, restatement, *all)
        given[restatement_index] = *restatement->doc;
    EACH (const struct restatement, restatement, *all)
        if (!restatement->node_file)
            restate(&graph->context, restatement->doc, restatement->text);
    const char *text = gr_doc_emit(&graph->context, graph->file);
    /* The nodes that are still to open need the values that were given. */
    EACH (const struct restatement, restatement, *all)
        *restatement->doc = given[restatement_index];
    return text;
}

bool gr_saved_graph_write_files(gr_graph *graph)
{
    EACH (const struct source, source, graph->files.copies) {
        const char *path = gr_run_folder_path(graph, source->path);
        if (gr_guards_claim_file(graph, path) != GR_OK)
            return false;
        /* A resumed run may have loaded this very copy, which Windows then will not replace. */
        const struct source *old =
            gr_file_is_regular(path) ? gr_source_read(graph->arena, path, MAX_FILE_BYTES) : NULL;
        if (old && old->size == source->size && memcmp(old->text, source->text, old->size) == 0)
            continue;
        if (!gr_folder_create_parents(path) ||
            !gr_atomic_file_write(path, source->text, source->size))
            return gr_log_write_error(graph->context.library.log, "write", path);
    }
    return true;
}

/* What an argument calls a part of `doc`, such as "out" or "group.node.path"; or NULL. */
static const char *name_within(struct arena *arena, const struct doc *doc, const struct doc *part)
{
    EACH (const struct doc, child, gr_doc_members(doc)) {
        if (child == part)
            return child->key;
        const char *rest = name_within(arena, child, part);
        if (rest)
            return IS_ONE_OF(child->key, "nodes", "params")
                       ? rest
                       : gr_text_format(arena, "%s.%s", child->key, rest);
    }
    return NULL;
}

static void print_command(void *argument)
{
    gr_graph *graph = argument;
    struct arena *arena = graph->arena;
    const char *folder =
        graph->files.finished_folder ? graph->files.finished_folder : graph->files.run_folder.path;
    const char *saved = gr_path_join(arena, folder, "graph.yaml");
    if (!gr_file_exists(saved) || gr_file_is_same(saved, graph->file->location.source->path) ||
        !gr_file_exists(gr_path_join(arena, folder, "run.json")))
        return;
    const char *command = gr_text_format(arena, "%s", gr_shell_word(saved).text);
    /* What the folder's node keeps out of the saved graph has to be given again. */
    EACH (const struct restatement, restatement, graph->files.restatements) {
        bool left_out = restatement->node == graph->files.run_folder_node &&
                        !gr_text_equal(restatement->given, restatement->text);
        const char *name = left_out ? name_within(arena, graph->file, restatement->doc) : NULL;
        if (name)
            command = gr_text_format(
                arena, "%s %s", command,
                gr_shell_word(gr_text_format(arena, "%s=%s", name, restatement->given)).text);
    }
    gr_log_print(graph->context.library.log, GR_NOTE, "saved-graph", NOWHERE,
                 "this resumes the run as it was begun: graphrun %s", command);
}

void gr_resume_command_print(gr_graph *graph)
{
    if (graph->files.run_folder.resume || graph->files.finished_folder)
        gr_arena_try(graph->arena, print_command, graph);
}
