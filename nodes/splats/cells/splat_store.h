/* More splats than memory holds, in a folder with two files for each cell: its splats, and a table
 * of their chunks. Neighbours lie together in chunks, which are read back one by one, and runs of
 * chunks make tiles. The files last only until the model is joined. */
#pragma once

#include "formats/splats/splat_edit.h"

enum { STORE_MEANS = 0, STORE_COLUMNS = 5 }; /* in the order of splat_set's */
enum { STORE_FLOATS = 11 + SPLAT_SH_FLOATS };
enum { CHUNK_SPLATS = 1024 };
extern const uint32_t store_floats[STORE_COLUMNS];

#define STORE_MODEL "splats.ply" /* is written there too, and then moved */

/* A row of a cell's table, which is a .npy file. */
typedef struct chunk_row {
    splat_box reach; /* of the splats' whole extent, in normalised units */
    double count, begins_tile;
} chunk_row;

/* The row that comes before those. */
typedef struct cell_row {
    scene_frame frame;
    double antialiased, background[3];
} cell_row;

enum { TABLE_WIDTH = 8 };
_Static_assert(sizeof(chunk_row) == TABLE_WIDTH * sizeof(double), "a row of the table");
_Static_assert(sizeof(cell_row) == TABLE_WIDTH * sizeof(double), "a row of the table");

typedef struct store_chunk {
    splat_box reach;
    uint32_t cell;
    uint32_t first; /* in the cell's file */
    uint32_t count;
    bool begins_tile;
} store_chunk;

typedef struct splat_store {
    const char *folder;
    scene_frame frame;  /* that the splats are normalised by */
    splat_set metadata; /* no splats, but what the cells say of their rendering */
    store_chunk *chunks;
    size_t chunk_count;
    uint32_t count;
} splat_store;

/* Both give `path`. */
const char *store_splats_path(char path[PATH_MAX], const char *folder, size_t cell);
const char *store_table_path(char path[PATH_MAX], const char *folder, size_t cell);
float *store_column_of(const splat_set *splats, size_t column);

/* Into a store of zeros, whose chunks the caller frees, also after a failure. */
bool store_open(splat_store *store, const char *folder, uint32_t cells, io_report *report);
/* The number of splats in the chunks before `end`. */
uint32_t store_count(const splat_store *store, size_t first, size_t end);
/* The chunk after the tile that begins at `first`. */
size_t store_tile_end(const splat_store *store, size_t first);

/* Has one cell's file open, since there may be more cells than a process can open files. The
 * caller sets the first two fields. Each thread needs its own. */
typedef struct store_reader {
    const splat_store *store;
    io_report *report;
    FILE *stream;
    uint32_t cell;
    char path[PATH_MAX];
} store_reader;

bool store_read_column(store_reader *from, size_t number, size_t column, float *values);
void store_reader_close(store_reader *from);
/* The chunks before `end`, into a set without splats. Runs on any thread. */
bool store_read(const splat_store *store, size_t first, size_t end, splat_set *splats,
                io_report *report);
