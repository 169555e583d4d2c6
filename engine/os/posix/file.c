#include "os/file.h"

#include "os/internal.h"

#include <stdlib.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>

int gr_errno_of(int result)
{
    return -result;
}

/* uv_fs_realpath allocates, and most callers could not tell that failure from a missing file. */
bool gr_path_resolve(const char *path, char resolved[PATH_MAX])
{
    return realpath(path, resolved) != NULL;
}

bool gr_file_rename(const char *from, const char *to)
{
    return rename(from, to) == 0;
}

static int open_folder(const char *path)
{
    return open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

void gr_folder_sync(const char *path)
{
    int folder = open_folder(path);
    if (folder >= 0) {
        fsync(folder);
        close(folder);
    }
}

bool gr_folder_lock(const char *path, struct folder_lock *lock)
{
    lock->descriptor = open_folder(path);
    lock->is_open = lock->descriptor >= 0;
    return !lock->is_open || flock(lock->descriptor, LOCK_EX | LOCK_NB) == 0 ||
           errno != EWOULDBLOCK;
}

void gr_folder_unlock(struct folder_lock *lock)
{
    if (lock->is_open)
        close(lock->descriptor);
    lock->is_open = false;
}

void gr_stream_write_behind(FILE *stream, int64_t offset, size_t size)
{
    posix_fadvise(fileno(stream), offset, (off_t)size, POSIX_FADV_DONTNEED);
}

FILE *gr_memory_stream_open(struct memory_stream *memory)
{
    *memory = (struct memory_stream){0};
    memory->stream = open_memstream(&memory->bytes, &memory->size);
    return memory->stream;
}

char *gr_memory_stream_close(struct memory_stream *memory, bool is_whole)
{
    if (!memory->stream)
        return NULL;
    bool failed = ferror(memory->stream);
    if (fclose(memory->stream) == 0 && !failed && is_whole)
        return memory->bytes;
    free(memory->bytes);
    return NULL;
}

void *gr_scratch_file_map(const struct scratch_file *file, uint64_t size)
{
    void *data = mmap(NULL, size, PROT_READ, MAP_SHARED, file->descriptor, 0);
    return data == MAP_FAILED ? NULL : data;
}

void gr_scratch_file_unmap(void *data, uint64_t size)
{
    munmap(data, size);
}
