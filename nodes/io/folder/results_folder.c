#include "io/folder/results_folder.h"

#include "io/folder/replacement.h"
#include "io/folder/run_record.h"

static const char CHECKPOINTS[] = {RESULT_CHECKPOINT, 0};
static const char FILES[] = {RESULT_OF_RUN, RESULT_OF_JOB, RESULT_INTERIM, 0};
/* A finished training that has lost one of these may be resumed to write it again. */
static const char *const ESSENTIAL[] = {"splats.ply", "metrics.json"};

/* ---- Opening ---- */

static bool results_exist(const manifest *results)
{
    return manifest_find(results, FILES) || manifest_find(results, CHECKPOINTS);
}

bool results_are_finished(const results_folder *folder)
{
    manifest entries = {0};
    io_report report = {0};
    const manifest *found = &folder->found;
    bool finished = folder_has_run(folder->path, "finished") &&
                    (found->guessed || manifest_read_entries(&entries, folder->path, &report));
    bool had_curves = found->guessed && manifest_kind(found, "metrics.csv");
    for (size_t i = 0; i < COUNT_OF(ESSENTIAL); i++)
        finished &= manifest_kind(found, ESSENTIAL[i]) ||
                    !(had_curves || manifest_kind(&entries, ESSENTIAL[i]));
    manifest_free(&entries);
    return finished;
}

/* The lock lasts as long as the process, however that ends. */
static bool lock(results_folder *folder, io_report *report)
{
    if (!gr_folder_lock(folder->path, &folder->lock))
        return FAIL(report, "another run is writing to %s; choose another folder", folder->path);
    return !folder->lock.is_open || replacement_complete(folder->path, report);
}

static bool refuse_results(const results_folder *folder, bool resumable, io_report *report)
{
    const char *example = manifest_find(&folder->found, FILES);
    for (size_t i = COUNT_OF(ESSENTIAL); i-- > 0;)
        example = manifest_kind(&folder->found, ESSENTIAL[i]) ? ESSENTIAL[i] : example;
    if (!folder->saves_graph && manifest_kind(&folder->found, "run.json"))
        return FAIL(report,
                    "%s already holds results (%s); choose another folder, or pass overwrite=true, "
                    "which keeps that run's results but for those that this one writes anew",
                    folder->path, example);
    return FAIL(report,
                "%s already holds results (%s); choose another folder, or pass %s"
                "overwrite=true to replace them",
                folder->path, example ? example : "checkpoints",
                resumable && folder->saves_graph ? "resume=true to carry on, or " : "");
}

/* `work` and `written` are those of the unfinished folder. */
static bool choose_place(results_folder *folder, io_report *report)
{
    bool was_replacing = manifest_find(&folder->written, CHECKPOINTS);
    bool resumable = manifest_find(&folder->found, CHECKPOINTS) && !results_are_finished(folder);
    if (was_replacing && !folder->saves_graph)
        return FAIL(report, "%s holds a run that has not finished; choose another folder",
                    folder->work);
    if (folder->resume && was_replacing) {
        folder->replacing = folder->is_resuming = true;
        return true;
    }
    manifest_free(&folder->written);
    folder->is_resuming =
        folder->resume && results_exist(&folder->found) && (resumable || !folder->overwrite);
    folder->replacing = results_exist(&folder->found) && !folder->is_resuming;
    if ((folder->replacing || was_replacing) && !folder->overwrite)
        return refuse_results(folder, was_replacing || resumable, report);
    if (!folder->replacing)
        snprintf(folder->work, sizeof folder->work, "%s", folder->path);
    return !folder->is_resuming || manifest_read(&folder->written, folder->path, report);
}

bool results_open(results_folder *folder, bool will_run, io_report *report)
{
    folder->has_mutex = uv_mutex_init(&folder->mutex) == 0;
    if (!folder->has_mutex)
        return report_no_memory(report);
    if (!*path_in(folder->work, folder->path, UNFINISHED_FOLDER))
        return FAIL(report, "the folder's name is too long");
    if (path_is_taken("", folder->path) && !gr_folder_exists(folder->path))
        return FAIL(report, "%s exists and is not a folder", folder->path);
    /* The engine reads the checkpoints before the start. */
    if (will_run && !lock(folder, report))
        return false;
    bool looks = folder->lock.is_open || !will_run;
    return (!looks || (manifest_read(&folder->found, folder->path, report) &&
                       manifest_read(&folder->written, folder->work, report))) &&
           choose_place(folder, report);
}

/* ---- What the run is going to do ---- */

static bool refuse_users_file(const results_folder *folder, const char *name, io_report *report)
{
    return FAIL(report,
                "%s/%s is in the way of this run's results. No run is known to have written it, so "
                "overwrite=true does not replace it either; move it, or choose another folder",
                folder->path, name);
}

/* Without a manifest, a run's files of unusual names are known only by being written again. */
static bool adopts_files(const results_folder *folder)
{
    return folder->found.guessed && folder->saves_graph;
}

/* Also refuses a name that leads through a file. */
static bool check_name(results_folder *folder, const char *name, io_report *report)
{
    char part[PATH_MAX], path[PATH_MAX];
    snprintf(part, sizeof part, "%s", name);
    bool own = manifest_kind(&folder->found, name) ||
               (!folder->replacing && manifest_kind(&folder->written, name));
    if (!own && path_is_taken(folder->path, name)) {
        if (!adopts_files(folder) || gr_folder_exists(path_in(path, folder->path, name)))
            return refuse_users_file(folder, name, report);
        return manifest_set(&folder->found, name, RESULT_OF_RUN, report);
    }
    for (char *slash = strrchr(part, '/'); slash; slash = strrchr(part, '/')) {
        *slash = '\0';
        if (path_is_taken(folder->path, part) && !manifest_kind(&folder->found, part) &&
            !gr_folder_exists(path_in(path, folder->path, part)))
            return refuse_users_file(folder, part, report);
    }
    return true;
}

/* If the path lies in the folder, replacing the results leaves it alone. */
static bool keep_path(results_folder *folder, const char *path, io_report *report)
{
    char name[PATH_MAX];
    return !name_on_disk(name, folder->path, path) ||
           manifest_set(&folder->kept, name, RESULT_OF_RUN, report);
}

bool results_expect_input(results_folder *folder, const char *path, io_report *report)
{
    char name[PATH_MAX];
    if (name_on_disk(name, folder->path, path) && name_is_within(name, UNFINISHED_FOLDER) &&
        !(folder->replacing && folder->is_resuming))
        return FAIL(report, "this run would remove %s, which it reads; copy that elsewhere first",
                    path);
    return keep_path(folder, path, report);
}

bool results_expect_file(results_folder *folder, const char *path, io_report *report)
{
    char name[PATH_MAX];
    return name_as_written(name, folder->work, path) ? check_name(folder, name, report)
                                                     : keep_path(folder, path, report);
}

struct contents {
    const manifest *results;
    bool has_results, has_others;
};

static bool note_contents(void *context, const char *name, io_report *report)
{
    (void)report;
    struct contents *contents = context;
    bool is_result = manifest_kind(contents->results, name);
    contents->has_results |= is_result;
    contents->has_others |= !is_result && strrchr(name, '/')[1] != '.';
    return true;
}

/* A folder of the user's, such as a capture's depth maps, is not for results even under other
 * names. One of results stays that when the user adds to it. */
bool results_expect_folder(results_folder *folder, const char *path, io_report *report)
{
    char name[PATH_MAX] = "", inner[PATH_MAX];
    struct contents contents = {.results = &folder->found};
    bool in_work = strcmp(path, folder->work) == 0 || name_as_written(name, folder->work, path);
    if (!in_work && strcmp(path, folder->path) != 0 && !name_as_written(name, folder->path, path))
        return true;
    if (!in_work && !manifest_set(&folder->filled, name, RESULT_OF_RUN, report))
        return false;
    if (!*name || adopts_files(folder))
        return true;
    if (!gr_folder_exists(path_in(inner, folder->path, name)))
        return check_name(folder, name, report);
    return folder_visit(folder->path, name, true, note_contents, &contents, report) &&
           (!contents.has_others || contents.has_results ||
            refuse_users_file(folder, name, report));
}

/* ---- Running ---- */

bool results_lock_late(results_folder *folder, io_report *report)
{
    if (folder->lock.is_open)
        return true;
    /* Another run may have finished there while this one loaded. */
    return lock(folder, report) && manifest_read(&folder->found, folder->path, report) &&
           (!results_exist(&folder->found) || refuse_results(folder, false, report));
}

bool results_admit_early(results_folder *folder, const char *name, io_report *report)
{
    return check_name(folder, name, report) &&
           (manifest_kind(&folder->found, name) ||
            (manifest_set(&folder->found, name, RESULT_PRELIMINARY, report) &&
             manifest_append(folder->path, name, RESULT_PRELIMINARY, report)));
}

static bool remove_kind(const char *path, const manifest *results, result_kind kind,
                        io_report *report)
{
    bool ok = true;
    for (const char *name = NULL; ok && (name = manifest_next(results, name));)
        if (manifest_kind(results, name) == kind)
            ok = result_remove(path, results, name, report);
    return ok;
}

bool results_start(results_folder *folder, io_report *report)
{
    char unfinished[PATH_MAX];
    path_in(unfinished, folder->path, UNFINISHED_FOLDER);
    bool ok = remove_kind(folder->path, &folder->found, RESULT_PARTIAL, report);
    if (folder->replacing && folder->is_resuming)
        ok = ok && remove_kind(folder->work, &folder->written, RESULT_PARTIAL, report);
    else
        ok = ok && folder_remove(unfinished, report);
    if (folder->replacing)
        ok = ok && manifest_write(&folder->found, folder->path, true, report);
    else if (!folder->is_resuming)
        ok = ok && remove_kind(folder->path, &folder->found, RESULT_PRELIMINARY, report);
    for (const char *name = NULL; ok && (name = manifest_next(&folder->written, name));)
        if (manifest_kind(&folder->written, name) == RESULT_INTERIM)
            ok = manifest_set(&folder->interim, name, RESULT_INTERIM, report);
    ok = ok && (!folder->is_resuming || folder_keep_edited_graph(folder->work, report)) &&
         manifest_write(&folder->written, folder->work, true, report);
    uv_mutex_lock(&folder->mutex);
    folder->started = ok;
    folder->recorded = folder->is_resuming;
    uv_mutex_unlock(&folder->mutex);
    return ok;
}

static result_kind default_kind(const results_folder *folder)
{
    return folder->saves_graph ? RESULT_OF_RUN : RESULT_OF_JOB;
}

static bool lies_within(const manifest *folders, const char *name)
{
    for (const char *above = NULL; (above = manifest_next(folders, above));)
        if (name_is_within(name, above))
            return true;
    return false;
}

/* A file in a folder that the run fills by its name joins the old results at once. */
static bool admit_outside_work(results_folder *folder, const char *path, io_report *report)
{
    char name[PATH_MAX];
    if (!folder->started || !name_as_written(name, folder->path, path) ||
        !(manifest_kind(&folder->filled, "") || lies_within(&folder->filled, name)))
        return keep_path(folder, path, report);
    return check_name(folder, name, report) &&
           (manifest_kind(&folder->found, name) ||
            (manifest_set(&folder->found, name, default_kind(folder), report) &&
             manifest_append(folder->path, name, default_kind(folder), report))) &&
           manifest_set(&folder->kept, name, RESULT_OF_RUN, report);
}

bool results_admit(results_folder *folder, const char *path, bool stopped, io_report *report)
{
    char name[PATH_MAX];
    uv_mutex_lock(&folder->mutex);
    bool inside = folder->started && name_as_written(name, folder->work, path) && *name;
    bool ok = inside ? check_name(folder, name, report) : admit_outside_work(folder, path, report);
    folder->recorded |= inside && strcmp(name, "run.json") == 0;
    result_kind kind = !folder->saves_graph ? RESULT_OF_JOB
                       : !folder->recorded  ? RESULT_PRELIMINARY
                       : stopped            ? RESULT_INTERIM
                                            : RESULT_OF_RUN;
    bool is_news = ok && inside && manifest_kind(&folder->written, name) != kind;
    if (inside)
        json_object_del(folder->interim.kinds, name);
    ok = ok && (!is_news || manifest_set(&folder->written, name, kind, report));
    uv_mutex_unlock(&folder->mutex);
    return ok && (!is_news || manifest_append(folder->work, name, kind, report));
}

/* ---- The end ---- */

/* A rendering into a training's folder leaves the training, but for the folders that it fills. A
 * training into its capture's folder leaves what was rendered there, which it may have read. */
static bool survives_replacement(const results_folder *folder, const char *name)
{
    if (lies_within(&folder->kept, name))
        return true;
    bool of_job = manifest_kind(&folder->found, name) == RESULT_OF_JOB;
    if (folder->saves_graph ? !of_job || !manifest_kind(&folder->kept, "") : of_job)
        return false;
    char top[PATH_MAX];
    snprintf(top, sizeof top, "%.*s", (int)strcspn(name, "/"), name);
    return !path_is_taken(folder->work, top);
}

struct collection {
    results_folder *folder;
    manifest results;
};

/* All that is in the unfinished folder is the run's, even if its node did not say so. */
static bool collect_file(void *context, const char *name, io_report *report)
{
    struct collection *collection = context;
    results_folder *folder = collection->folder;
    if (strcmp(name, MANIFEST_NAME) == 0)
        return true;
    bool admitted = manifest_kind(&folder->written, name);
    return (!admitted || check_name(folder, name, report)) &&
           manifest_set(&collection->results, name, default_kind(folder), report);
}

static bool replace(results_folder *folder, io_report *report)
{
    struct collection collection = {.folder = folder};
    bool ok = !folder->saves_graph || folder_keep_edited_graph(folder->path, report);
    for (const char *name = NULL; ok && (name = manifest_next(&folder->found, name));)
        if (survives_replacement(folder, name))
            ok = manifest_set(&collection.results, name, manifest_kind(&folder->found, name),
                              report);
    ok = ok && folder_visit(folder->work, "", true, collect_file, &collection, report) &&
         replacement_commit(folder->path, &collection.results, report);
    manifest_free(&collection.results);
    return ok;
}

/* Files that were provisional become ordinary results, once the run has got this far. */
static bool finalise_kinds(results_folder *folder, bool stopped, io_report *report)
{
    bool ok = true;
    for (const char *name = NULL; ok && (name = manifest_next(&folder->written, name));) {
        result_kind kind = manifest_kind(&folder->written, name);
        if (kind == RESULT_PRELIMINARY || (kind == RESULT_INTERIM && !stopped))
            ok = manifest_set(&folder->written, name, RESULT_OF_RUN, report);
    }
    return ok && manifest_write(&folder->written, folder->work, true, report);
}

bool results_conclude(results_folder *folder, bool stopped, io_report *report)
{
    uv_mutex_lock(&folder->mutex);
    bool ok = remove_kind(folder->work, &folder->interim, RESULT_INTERIM, report) &&
              (folder->replacing && !stopped ? replace(folder, report)
                                             : finalise_kinds(folder, stopped, report));
    folder->started = false;
    uv_mutex_unlock(&folder->mutex);
    return ok;
}

void results_close(results_folder *folder)
{
    /* A replacement that failed leaves only what a later run can resume, or the user look into. */
    io_report report = {0};
    if (folder->started && folder->replacing && !folder->recorded)
        folder_remove(folder->work, &report);
    gr_folder_unlock(&folder->lock);
    if (folder->has_mutex)
        uv_mutex_destroy(&folder->mutex);
    manifest_free(&folder->found);
    manifest_free(&folder->written);
    manifest_free(&folder->kept);
    manifest_free(&folder->filled);
    manifest_free(&folder->interim);
}

bool results_remove(const char *path, io_report *report)
{
    manifest results = {0};
    char unfinished[PATH_MAX];
    bool ok = manifest_read(&results, path, report);
    for (const char *name = NULL; ok && (name = manifest_next(&results, name));)
        ok = result_remove(path, &results, name, report);
    manifest_free(&results);
    ok = ok && folder_remove(path_in(unfinished, path, UNFINISHED_FOLDER), report) &&
         file_remove(path, MANIFEST_NAME, report);
    gr_folder_remove(path);
    return ok;
}
