#include "splats/cells/store_export.h"

static uint64_t floats_before(const splat_store *store, size_t column)
{
    uint64_t floats = 0;
    for (size_t i = 0; i < column; i++)
        floats += (uint64_t)store->count * store_floats[i];
    return floats;
}

static bool fail_on_disk(const splat_store *store, io_report *report)
{
    return FAIL(report, "cannot keep a copy of the model in %s to export: %s", store->folder,
                strerror(errno));
}

/* Whole columns follow each other there. */
static bool copy_columns(const splat_store *store, const struct scratch_file *file,
                         io_report *report)
{
    store_reader from = {store, .report = report};
    float *values = report_calloc(report, CHUNK_SPLATS, SPLAT_SH_FLOATS * sizeof *values);
    bool ok = values != NULL;
    uint64_t row = 0;
    for (size_t chunk = 0; ok && chunk < store->chunk_count; row += store->chunks[chunk++].count)
        for (size_t column = 0; ok && column < STORE_COLUMNS; column++) {
            uint64_t row_bytes = store_floats[column] * sizeof *values;
            uint64_t offset = floats_before(store, column) * sizeof *values + row * row_bytes;
            ok = store_read_column(&from, chunk, column, values) &&
                 (gr_scratch_file_write(file, offset, values,
                                        store->chunks[chunk].count * row_bytes) ||
                  fail_on_disk(store, report));
        }
    store_reader_close(&from);
    free(values);
    return ok;
}

gr_status store_export(gr_host *host, const splat_store *store, const splat_writer *writer,
                       const splat_exports *exports)
{
    if (!exports->count)
        return GR_OK;
    io_report report = node_report(host);
    struct scratch_file file = {0};
    uint64_t bytes = floats_before(store, STORE_COLUMNS) * sizeof(float);
    float *floats = NULL;
    bool ok = (gr_scratch_file_open(&file, store->folder) || fail_on_disk(store, &report)) &&
              copy_columns(store, &file, &report) &&
              ((floats = gr_scratch_file_map(&file, bytes)) || fail_on_disk(store, &report));
    gr_status status = ok ? GR_OK : node_fail(host, GR_FAILED, "export", &report);
    if (floats) {
        splat_set splats = writer->metadata;
        splats.count = store->count;
        splats.sh_degree = SPLAT_MAX_SH_DEGREE;
        float **columns[] = {&splats.means, &splats.log_scales, &splats.rotations,
                             &splats.opacity_logits, &splats.sh};
        for (size_t column = 0; column < STORE_COLUMNS; column++)
            *columns[column] = floats + floats_before(store, column);
        status = splat_exports_write(host, exports, writer, &splats);
        gr_scratch_file_unmap(floats, bytes);
    }
    gr_scratch_file_close(&file);
    return status;
}
