/* Files, folders and streams, beyond what <stdio.h> offers. A call that fails sets errno. */
#pragma once

#include <limits.h> /* PATH_MAX */
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* ---- What is at a path ---- */

enum file_kind { FILE_KIND_REGULAR, FILE_KIND_FOLDER, FILE_KIND_OTHER };

struct file_info {
    enum file_kind kind;
    uint64_t size;
    uint64_t device, inode; /* together, they identify the file */
    int64_t changed;        /* in seconds since 1970 */
};

bool gr_file_info(const char *path, struct file_info *info);
bool gr_link_info(const char *path, struct file_info *info); /* does not follow a last link */
bool gr_file_exists(const char *path); /* anything but a folder, so also a pipe */
bool gr_file_is_regular(const char *path);
bool gr_folder_exists(const char *path);
bool gr_path_exists(const char *path); /* the name is taken, if only by a dangling link */
bool gr_path_is_writable(const char *path);
bool gr_file_is_same(const char *a, const char *b);
/* The absolute path of something that exists, without links and with only '/' between its parts.
 * "." gives the working folder. */
bool gr_path_resolve(const char *path, char resolved[PATH_MAX]);

/* ---- Changing folders ---- */

bool gr_file_rename(const char *from, const char *to); /* replaces `to` in one step */
bool gr_file_remove(const char *path);
bool gr_folder_create(const char *path); /* EEXIST if the name is taken */
bool gr_folder_create_temporary(const char *prefix, char path[PATH_MAX]);
bool gr_folder_remove(const char *path); /* an empty one */
/* Makes the names in the folder survive a power cut, as far as the file system can. */
void gr_folder_sync(const char *path);

/* Keeps other processes from locking the folder, until it is unlocked or this process ends.
 * False only if another holds it: a missing folder, or a file system without locks, succeeds. */
struct folder_lock {
    bool is_open;
    int descriptor;
};

bool gr_folder_lock(const char *path, struct folder_lock *lock);
void gr_folder_unlock(struct folder_lock *lock); /* also one that is zeroed, or that failed */

/* The names in a folder without "." and "..", in strcmp's order and ending with NULL. They are one
 * allocation, which the caller frees. */
char **gr_folder_read(const char *path);

uint64_t gr_folder_free_bytes(const char *path); /* on its disk; 0 if unknown */

/* ---- Scratch files ----
 * One has no name, so it goes when it is closed or the process ends, however that happens. Several
 * threads may read and write it at once. */

struct scratch_file {
    bool is_open;
    int descriptor;
};

bool gr_scratch_file_open(struct scratch_file *file, const char *folder);
void gr_scratch_file_close(struct scratch_file *file); /* also one that is zeroed */
bool gr_scratch_file_write(const struct scratch_file *file, uint64_t offset, const void *data,
                           uint64_t size);
bool gr_scratch_file_read(const struct scratch_file *file, uint64_t offset, void *data,
                          uint64_t size);
/* What was written, only to be read. The system keeps as much of it in memory as it can spare. */
void *gr_scratch_file_map(const struct scratch_file *file, uint64_t size);
void gr_scratch_file_unmap(void *data, uint64_t size);

/* ---- Streams ---- */

/* For writing a part of a file whose other parts other processes write, also on other machines.
 * Creates it, but does not empty it. */
FILE *gr_stream_open_shared(const char *path);
bool gr_stream_info(FILE *stream, struct file_info *info);
bool gr_stream_seek(FILE *stream, uint64_t offset);
int64_t gr_stream_tell(FILE *stream);                 /* -1 for a pipe or a terminal */
bool gr_stream_truncate(FILE *stream, uint64_t size); /* and continues at the new end */
/* Puts all that was written on the disk. Also fails for an earlier error on the stream. */
bool gr_stream_sync(FILE *stream);
/* A hint to start writing this range to the disk, so that a later sync has less to wait for. */
void gr_stream_write_behind(FILE *stream, int64_t offset, size_t size);

/* A stream into memory. The struct must not move while it is open. */
struct memory_stream {
    FILE *stream;
    char *bytes;
    size_t size; /* valid after closing */
};

FILE *gr_memory_stream_open(struct memory_stream *memory);
/* What was written and a NUL, for the caller to free. NULL if opening or any write failed, or if
 * the caller says that it is not whole. */
char *gr_memory_stream_close(struct memory_stream *memory, bool is_whole);
