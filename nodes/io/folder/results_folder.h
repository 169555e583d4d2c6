/* The rule for a folder of results: a run replaces only an earlier run's results, and only when it
 * is told to. It then leaves none of them, but not before its own are whole. */
#pragma once

#include "common/folder.h"
#include "io/folder/manifest.h"
#include "os/file.h"
#include "os/thread.h"

typedef struct results_folder {
    /* Set by the caller, and otherwise zero. */
    const char *path;
    bool overwrite, resume, saves_graph;

    char work[PATH_MAX]; /* where the run writes: `path`, or a folder in it while it is replacing */
    bool replacing;
    bool is_resuming; /* with what `work` holds */
    manifest found;   /* the results in `path` */
    manifest written; /* those in `work`, with this run's */
    manifest kept;    /* files and folders in `path` that the run reads, or writes by their names */
    manifest filled;  /* folders in `path` that it fills by their names, and so not in `work` */
    manifest interim; /* what an earlier stop has left, and this run has not written again */
    bool started, recorded;
    struct folder_lock lock; /* keeps other runs out */
    uv_mutex_t mutex;
    bool has_mutex;
} results_folder;

/* Decides where to write, or refuses. With `will_run`, it keeps other runs out. */
bool results_open(results_folder *folder, bool will_run, io_report *report);
/* Whether `path` holds a run that has finished, with its model and its scores. */
bool results_are_finished(const results_folder *folder);

/* Before the start, each of these may refuse what the run is going to do. */
bool results_expect_input(results_folder *folder, const char *path, io_report *report);
bool results_expect_file(results_folder *folder, const char *path, io_report *report);
bool results_expect_folder(results_folder *folder, const char *path, io_report *report);

/* For a folder that did not exist when it was opened, and does now. */
bool results_lock_late(results_folder *folder, io_report *report);
/* For a file in `path` that is written before the start, and again after it. */
bool results_admit_early(results_folder *folder, const char *name, io_report *report);
bool results_start(results_folder *folder, io_report *report);
/* Before any file is written, on any thread. */
bool results_admit(results_folder *folder, const char *path, bool stopped, io_report *report);
bool results_conclude(results_folder *folder, bool stopped, io_report *report);
void results_close(results_folder *folder);

/* Removes the results in another run's folder, and the folder if the user has nothing in it. */
bool results_remove(const char *path, io_report *report);
