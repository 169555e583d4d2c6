#include "splats/cells/splat_store.h"

#include "common/folder.h"
#include "formats/npy/npy.h"

const uint32_t store_floats[STORE_COLUMNS] = {3, 3, 4, 1, SPLAT_SH_FLOATS};

const char *store_splats_path(char path[PATH_MAX], const char *folder, size_t cell)
{
    return path_format(path, "%s/%zu.splats", folder, cell);
}

const char *store_table_path(char path[PATH_MAX], const char *folder, size_t cell)
{
    return path_format(path, "%s/%zu.npy", folder, cell);
}

float *store_column_of(const splat_set *splats, size_t column)
{
    return (float *[]){splats->means, splats->log_scales, splats->rotations, splats->opacity_logits,
                       splats->sh}[column];
}

static bool add_table(splat_store *store, uint32_t cell, const npy_array *table, const char *path,
                      io_report *report)
{
    if (table->rank != 2 || !table->shape[0] || table->shape[1] != TABLE_WIDTH)
        return FAIL(report, "%s is not a table from `crop-cells`", path);
    cell_row about;
    memcpy(&about, table->doubles, sizeof about);
    store->frame = about.frame;
    store->metadata.antialiased = about.antialiased != 0;
    for (size_t i = 0; i < 3; i++)
        store->metadata.background[i] = (uint8_t)fmin(fmax(about.background[i], 0), UINT8_MAX);
    uint32_t before = store->count;
    for (size_t i = 1; i < table->shape[0]; i++) {
        chunk_row row;
        memcpy(&row, table->doubles + i * TABLE_WIDTH, sizeof row);
        if (!(row.count >= 1 && row.count <= CHUNK_SPLATS))
            return FAIL(report, "%s is not a table from `crop-cells`", path);
        if (store->count + row.count > UINT32_MAX)
            return FAIL(report, "a model can have at most %u splats", UINT32_MAX);
        store_chunk chunk = {row.reach, cell, store->count - before, (uint32_t)row.count,
                             row.begins_tile != 0};
        if (!APPEND(report, store->chunks, store->chunk_count, chunk))
            return false;
        store->count += chunk.count;
    }
    return true;
}

bool store_open(splat_store *store, const char *folder, uint32_t cells, io_report *report)
{
    store->folder = folder;
    bool ok = true;
    for (uint32_t cell = 0; ok && cell < cells; cell++) {
        char path[PATH_MAX];
        npy_array table = {0};
        ok = npy_read_doubles(store_table_path(path, folder, cell), &table, report) &&
             add_table(store, cell, &table, path, report);
        npy_free(&table);
    }
    return ok && (store->count || FAIL(report, "no cell has a splat in its box"));
}

uint32_t store_count(const splat_store *store, size_t first, size_t end)
{
    uint32_t count = 0;
    for (size_t chunk = first; chunk < end; chunk++)
        count += store->chunks[chunk].count;
    return count;
}

size_t store_tile_end(const splat_store *store, size_t first)
{
    size_t end = first + 1;
    while (end < store->chunk_count && !store->chunks[end].begins_tile)
        end++;
    return end;
}

void store_reader_close(store_reader *from)
{
    if (from->stream)
        fclose(from->stream);
    from->stream = NULL;
}

bool store_read_column(store_reader *from, size_t number, size_t column, float *values)
{
    const store_chunk *chunk = &from->store->chunks[number];
    if (!from->stream || from->cell != chunk->cell) {
        store_reader_close(from);
        store_splats_path(from->path, from->store->folder, from->cell = chunk->cell);
        if (!(from->stream = file_open(from->path, NULL, from->report)))
            return false;
        setvbuf(from->stream, NULL, _IONBF, 0);
    }
    uint64_t floats = (uint64_t)chunk->first * STORE_FLOATS;
    for (size_t i = 0; i < column; i++)
        floats += (uint64_t)chunk->count * store_floats[i];
    size_t row_bytes = store_floats[column] * sizeof *values;
    return (gr_stream_seek(from->stream, floats * sizeof *values) &&
            fread(values, row_bytes, chunk->count, from->stream) == chunk->count) ||
           FAIL(from->report, "cannot read %s: %s", from->path,
                feof(from->stream) ? "it ends too soon" : strerror(errno));
}

bool store_read(const splat_store *store, size_t first, size_t end, splat_set *splats,
                io_report *report)
{
    store_reader from = {store, .report = report};
    bool ok = splat_set_reserve(splats, store_count(store, first, end), report);
    for (size_t chunk = first; ok && chunk < end; splats->count += store->chunks[chunk++].count)
        for (size_t column = 0; ok && column < STORE_COLUMNS; column++)
            ok = store_read_column(&from, chunk, column,
                                   store_column_of(splats, column) +
                                       (size_t)splats->count * store_floats[column]);
    store_reader_close(&from);
    return ok;
}
