#include "os/file.h"

#include "os/internal.h"

#include <inttypes.h>
#include <io.h>
#include <string.h>

int gr_errno_of(int result)
{
    static const int pairs[][2] = {{UV_ENOENT, ENOENT},
                                   {UV_EEXIST, EEXIST},
                                   {UV_EBUSY, EBUSY},
                                   {UV_EPERM, EACCES},
                                   {UV_EACCES, EACCES},
                                   {UV_EROFS, EROFS},
                                   {UV_EISDIR, EISDIR},
                                   {UV_ENOTDIR, ENOTDIR},
                                   {UV_ENOTEMPTY, ENOTEMPTY},
                                   {UV_EXDEV, EXDEV},
                                   {UV_ENOSPC, ENOSPC},
                                   {UV_ENOMEM, ENOMEM},
                                   {UV_EMFILE, EMFILE},
                                   {UV_EINVAL, EINVAL},
                                   {UV_ELOOP, ELOOP},
                                   {UV_ENAMETOOLONG, ENAMETOOLONG},
                                   {UV_EADDRINUSE, EADDRINUSE},
                                   {UV_EADDRNOTAVAIL, EADDRNOTAVAIL},
                                   {UV_EAFNOSUPPORT, EAFNOSUPPORT}};
    for (size_t i = 0; i < sizeof pairs / sizeof *pairs; i++)
        if (pairs[i][0] == result)
            return pairs[i][1];
    return EIO;
}

bool gr_path_resolve(const char *path, char resolved[PATH_MAX])
{
    uv_fs_t request;
    int result = uv_fs_realpath(NULL, &request, path, NULL);
    if (result == 0 && snprintf(resolved, PATH_MAX, "%s", (char *)request.ptr) >= PATH_MAX)
        result = UV_ENAMETOOLONG;
    for (char *at = resolved; result == 0 && (at = strchr(at, '\\'));)
        *at = '/';
    return finish(&request, result);
}

/* Virus scanners and search indexes open each new file for a moment, during which Windows will
 * neither replace it nor move its folder. */
bool gr_file_rename(const char *from, const char *to)
{
    enum { LONGEST_PAUSE_MILLISECONDS = 1024 };
    for (unsigned pause = 1;; pause *= 2) {
        uv_fs_t request;
        if (finish(&request, uv_fs_rename(NULL, &request, from, to, NULL)))
            return true;
        if ((errno != EACCES && errno != EBUSY) || pause > LONGEST_PAUSE_MILLISECONDS)
            return false;
        uv_sleep(pause);
    }
}

/* NTFS keeps a journal of names by itself. */
void gr_folder_sync(const char *path)
{
    (void)path;
}

/* A folder has no locks, so the lock is an object of the system that is named after the folder's
 * identity, and that lasts as long as it is open. Handles have only 32 bits that matter. */
bool gr_folder_lock(const char *path, struct folder_lock *lock)
{
    struct file_info info;
    lock->is_open = gr_file_info(path, &info) && info.kind == FILE_KIND_FOLDER;
    if (!lock->is_open)
        return true;
    char name[64];
    snprintf(name, sizeof name, "Global\\graphrun-%" PRIx64 "-%" PRIx64, info.device, info.inode);
    HANDLE object = CreateEventA(NULL, TRUE, FALSE, name);
    DWORD error = GetLastError();
    lock->descriptor = HandleToLong(object);
    return error != ERROR_ALREADY_EXISTS && error != ERROR_ACCESS_DENIED;
}

void gr_folder_unlock(struct folder_lock *lock)
{
    if (lock->is_open)
        CloseHandle(LongToHandle(lock->descriptor));
    lock->is_open = false;
}

/* Windows starts to write within a second by itself. */
void gr_stream_write_behind(FILE *stream, int64_t offset, size_t size)
{
    (void)stream, (void)offset, (void)size;
}

/* There are no streams into memory, but a file that is marked as temporary stays in the cache. */
FILE *gr_memory_stream_open(struct memory_stream *memory)
{
    static _Atomic unsigned count;
    char folder[PATH_MAX / 2], path[PATH_MAX];
    *memory = (struct memory_stream){0};
    if (uv_os_tmpdir(folder, &(size_t){sizeof folder}) != 0)
        return NULL;
    snprintf(path, sizeof path, "%s/graphrun-%d-%u", folder, uv_os_getpid(), count++);
    const int flags =
        UV_FS_O_RDWR | UV_FS_O_CREAT | UV_FS_O_TRUNC | UV_FS_O_TEMPORARY | UV_FS_O_SHORT_LIVED;
    uv_fs_t request;
    int descriptor = uv_fs_open(NULL, &request, path, flags, 0666, NULL);
    if (finish(&request, descriptor) && !(memory->stream = _fdopen(descriptor, "w+b")))
        _close(descriptor);
    return memory->stream;
}

char *gr_memory_stream_close(struct memory_stream *memory, bool is_whole)
{
    FILE *stream = memory->stream;
    if (!stream)
        return NULL;
    int64_t size = gr_stream_tell(stream);
    memory->size = (size_t)size;
    if (is_whole && size >= 0 && !ferror(stream) && gr_stream_seek(stream, 0))
        memory->bytes = calloc(memory->size + 1, 1);
    if (memory->bytes && fread(memory->bytes, 1, memory->size, stream) != memory->size) {
        free(memory->bytes);
        memory->bytes = NULL;
    }
    fclose(stream);
    return memory->bytes;
}

void *gr_scratch_file_map(const struct scratch_file *file, uint64_t size)
{
    HANDLE mapping =
        CreateFileMappingW(uv_get_osfhandle(file->descriptor), NULL, PAGE_READONLY, 0, 0, NULL);
    void *data = mapping ? MapViewOfFile(mapping, FILE_MAP_READ, 0, 0, size) : NULL;
    int error = gr_errno_of(uv_translate_sys_error((int)GetLastError()));
    if (mapping)
        CloseHandle(mapping); /* the view keeps it */
    errno = error;
    return data;
}

void gr_scratch_file_unmap(void *data, uint64_t size)
{
    (void)size;
    UnmapViewOfFile(data);
}
