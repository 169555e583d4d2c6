#include "io/splat_exports.h"

static bool add_export(splat_exports *exports, const char *path, const char *extension,
                       size_t length, io_report *report)
{
    char **paths = report_grow(report, exports->paths, exports->count, sizeof *paths);
    if (!paths)
        return false;
    exports->paths = paths;
    char *export = report_format(report, "%.*s.%.*s", (int)gr_path_stem_length(path), path,
                                 (int)length, extension);
    if (!export)
        return false;
    bool repeated = strcmp(export, path) == 0;
    for (size_t i = 0; i < exports->count; i++)
        repeated |= strcmp(export, paths[i]) == 0;
    if (repeated) {
        free(export);
        return true;
    }
    paths[exports->count++] = export;
    return splat_format_of_name(export, report) != NULL;
}

static bool list_exports(gr_host *host, const char *path, splat_exports *exports)
{
    io_report report = node_report(host);
    const char *extensions = gr_host_text(host, "export");
    while (extensions && *(extensions += strspn(extensions, ", ."))) {
        size_t length = strcspn(extensions, ", ");
        if (!add_export(exports, path, extensions, length, &report))
            return NODE_REFUSE(host, "export", "%s", report.error);
        extensions += length;
    }
    return true;
}

bool splat_exports_check(gr_host *host)
{
    splat_exports exports = {0};
    bool ok = list_exports(host, "splats.ply", &exports);
    splat_exports_free(&exports);
    return ok;
}

bool splat_exports_open(gr_host *host, const char *path, splat_exports *exports)
{
    if (!list_exports(host, path, exports))
        return false;
    for (size_t i = 0; i < exports->count; i++)
        gr_host_will_use(host, exports->paths[i], GR_WRITES_FILE);
    return true;
}

gr_status splat_exports_write(gr_host *host, const splat_exports *exports,
                              const splat_writer *writer, const splat_set *splats)
{
    gr_status status = GR_OK;
    for (size_t i = 0; i < exports->count && status == GR_OK; i++)
        status = splat_io_write(host, "export", exports->paths[i], &writer->frame, splats,
                                &writer->options);
    return status;
}

void splat_exports_free(splat_exports *exports)
{
    for (size_t i = 0; i < exports->count; i++)
        free(exports->paths[i]);
    free(exports->paths);
}
