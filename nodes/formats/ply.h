/* Streams the vertices of a PLY file: ASCII or binary, in either byte order. */
#ifndef FORMATS_PLY_H
#define FORMATS_PLY_H

#include "formats/report.h"

#include <stdint.h>
#include <stdio.h>

enum { PLY_MAX_PROPERTIES = 1024, PLY_NAME_SIZE = 64 };

typedef enum ply_encoding { PLY_ASCII = 1, PLY_LITTLE_ENDIAN, PLY_BIG_ENDIAN } ply_encoding;

typedef struct ply_property {
    char name[PLY_NAME_SIZE];
    size_t size, offset; /* in a binary row */
    bool real;           /* float or double */
    bool is_signed;
} ply_property;

typedef struct ply_reader {
    ply_property properties[PLY_MAX_PROPERTIES];
    size_t property_count;
    uint32_t vertex_count;             /* no more than the file's size allows */
    bool mip;                          /* the header has "comment SplatRenderMode: mip" */
    double values[PLY_MAX_PROPERTIES]; /* the properties of the vertex last read */

    const char *path;
    io_report *report;
    FILE *stream;
    ply_encoding encoding;
    size_t row_size;
    char *line;
    size_t line_capacity, line_number;
} ply_reader;

/* Reads the header. `path` and `report` must last until ply_close. */
ply_reader *ply_open(const char *path, io_report *report);
/* The index of a vertex property, or -1. */
int ply_find(const ply_reader *reader, const char *name);
bool ply_read_vertex(ply_reader *reader);
void ply_close(ply_reader *reader);

#endif
