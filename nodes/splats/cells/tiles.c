#include "splats/cells/tiles.h"

#include "formats/json/json_file.h"
#include "formats/npy/npy.h"
#include "formats/splats/sog/sog.h"
#include "formats/splats/splat_merge.h"
#include "splats/cells/box.h"

enum { LEVELS = 4 }; /* each has half the splats of the one before */

/* A row of a share's list, which is a .npy file. */
typedef struct tile {
    splat_box bound;
    double counts[LEVELS];
} tile;

enum { TILE_NUMBERS = sizeof(tile) / sizeof(double) };

static bool claim(gr_host *host, const char *path, io_report *report)
{
    return gr_host_claim_file(host, path) == GR_OK || FAIL(report, "the tiles are not written");
}

static bool write_files(void *host, const splat_export *export, const zip_member *files)
{
    for (; files->name; files++) {
        char path[PATH_MAX];
        struct atomic_file file;
        if (!claim(host, path_in(path, export->path, files->name), export->report) ||
            !output_open(&file, path, export->report))
            return false;
        fwrite(files->bytes, 1, files->size, file.stream);
        if (!output_commit(&file, export->report))
            return false;
    }
    return true;
}

static bool write_levels(gr_host *host, const char *folder, size_t number, splat_set *splats,
                         const splat_writer *file, tile *made, io_report *report)
{
    bool ok = true;
    made->bound = box_of_nothing;
    for (size_t level = 0; ok && level < LEVELS; level++) {
        char path[PATH_MAX];
        splat_export export;
        if ((level && !splat_set_merge_half(splats, report)) ||
            !splat_export_begin(&export,
                                path_format(path, "%s/tiles/%zu_%zu", folder, level, number),
                                &file->frame, splats, &file->options, report))
            return false;
        for (size_t row = 0; !level && row < export.count; row++) {
            float mean[3];
            splat_export_mean(&export, row, mean);
            box_include(&made->bound, (double[]){mean[0], mean[1], mean[2]});
        }
        made->counts[level] = export.count;
        ok = sog_encode(&export, write_files, host);
        free(export.rows);
    }
    return ok;
}

/* Tiles that follow each other are neighbours, so halving their list makes a spatial tree. */
static json_t *describe(const tile *tiles, size_t first, size_t count)
{
    splat_box bound = box_of_nothing;
    for (size_t i = first; i < first + count; i++) {
        box_include(&bound, tiles[i].bound.least);
        box_include(&bound, tiles[i].bound.greatest);
    }
    json_t *node = json_pack("{s{soso}}", "bound", "min", json_of_numbers(bound.least, 3), "max",
                             json_of_numbers(bound.greatest, 3));
    if (count > 1) {
        gr_json_set(&node, "children",
                    json_pack("[oo]", describe(tiles, first, count / 2),
                              describe(tiles, first + count / 2, count - count / 2)));
        return node;
    }
    json_t *levels = json_object();
    for (size_t level = 0; level < LEVELS; level++)
        gr_json_set(&levels, (char[]){(char)('0' + level), 0},
                    json_pack("{sIsiso}", "file", (json_int_t)first * LEVELS + (json_int_t)level,
                              "offset", 0, "count", gr_json_number(tiles[first].counts[level])));
    gr_json_set(&node, "lods", levels);
    return node;
}

static json_t *index_of(const tile *tiles, size_t count)
{
    json_t *names = json_array(), *counts = json_array();
    double all = 0;
    for (size_t i = 0; i < count * LEVELS; i++)
        gr_json_append(&names, json_sprintf("%zu_%zu/" SOG_META, i % LEVELS, i / LEVELS));
    for (size_t level = 0; level < LEVELS; level++) {
        double sum = 0;
        for (size_t i = 0; i < count; i++)
            sum += tiles[i].counts[level];
        gr_json_append(&counts, gr_json_number(sum));
        all += sum;
    }
    return json_pack("{sisososisoso}", "version", 1, "count", gr_json_number(all), "counts", counts,
                     "lodLevels", LEVELS, "filenames", names, "tree", describe(tiles, 0, count));
}

bool tiles_write(gr_host *host, const char *folder, const splat_store *store, work_share share,
                 const splat_writer *file, io_report *report)
{
    size_t count = 0;
    for (size_t first = 0; first < store->chunk_count; first = store_tile_end(store, first))
        count++;
    share_range own = share_of(share, count);
    tile *tiles = report_calloc(report, count, sizeof *tiles);
    bool ok = tiles != NULL;
    for (size_t number = 0, first = 0, end = 0; ok && number < own.end; number++, first = end) {
        end = store_tile_end(store, first);
        splat_set splats = file->metadata;
        ok = number < own.first ||
             (store_read(store, first, end, &splats, report) &&
              write_levels(host, folder, number, &splats, file, &tiles[number], report));
        splat_set_free(&splats);
    }
    char path[PATH_MAX];
    ok = ok && claim(host, path_in(path, folder, "tiles.npy"), report) &&
         npy_write(path, (npy_type){.kind = 'f', .size = sizeof(double)}, 2,
                   (uint32_t[]){(uint32_t)(own.end - own.first), TILE_NUMBERS}, tiles + own.first,
                   report);
    free(tiles);
    return ok;
}

bool tiles_write_index(const char *path, const char *folder, uint32_t shares, io_report *report)
{
    tile *tiles = NULL;
    size_t count = 0;
    bool ok = true;
    for (uint32_t share = 0; ok && share < shares; share++) {
        char name[PATH_MAX];
        npy_array list = {0};
        ok = npy_read_doubles(path_format(name, "%s/%u/tiles.npy", folder, share), &list, report);
        for (size_t i = 0; ok && i < list.count / TILE_NUMBERS; i++) {
            tile listed;
            memcpy(&listed, list.doubles + i * TILE_NUMBERS, sizeof listed);
            ok = APPEND(report, tiles, count, listed);
        }
        npy_free(&list);
    }
    ok = ok && (tiles || FAIL(report, "%s has no tiles", folder)) &&
         json_file_write(path, index_of(tiles, count), JSON_REAL_PRECISION(9), report);
    free(tiles);
    return ok;
}
