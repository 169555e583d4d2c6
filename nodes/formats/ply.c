#include "formats/ply.h"

#include "formats/bytes.h"
#include "formats/file.h"
#include "formats/number.h"

#include <inttypes.h>
#include <stdlib.h>

#define BLANKS " \t\r\n"

/* What the header says about the elements around the vertices. */
typedef struct ply_layout {
    enum { NO_ELEMENT, BEFORE_VERTICES, AT_VERTICES, AFTER_VERTICES } place;
    uint64_t element_count; /* of the element being described */
    uint64_t rows_before, bytes_before;
} ply_layout;

static bool fail_at_line(ply_reader *reader, const char *cause, const char *word)
{
    return FAIL(reader->report, "%s:%zu: %s '%.40s'", reader->path, reader->line_number, cause,
                word);
}

static bool next_line(ply_reader *reader)
{
    reader->line_number++;
    return getline(&reader->line, &reader->line_capacity, reader->stream) >= 0;
}

/* Gives "" at the end of the line. */
static const char *next_word(char **rest)
{
    char *word = *rest + strspn(*rest, BLANKS);
    char *end = word + strcspn(word, BLANKS);
    *rest = *end ? end + 1 : end;
    *end = '\0';
    return word;
}

static bool parse_format(ply_reader *reader, char *rest)
{
    const char *name = next_word(&rest);
    if (strcmp(name, "ascii") == 0)
        reader->encoding = PLY_ASCII;
    else if (strcmp(name, "binary_little_endian") == 0)
        reader->encoding = PLY_LITTLE_ENDIAN;
    else if (strcmp(name, "binary_big_endian") == 0)
        reader->encoding = PLY_BIG_ENDIAN;
    else
        return fail_at_line(reader, "unknown format", name);
    return true;
}

static void parse_comment(ply_reader *reader, char *rest)
{
    if (strcmp(next_word(&rest), "SplatRenderMode:") == 0)
        reader->mip = strcmp(next_word(&rest), "mip") == 0;
}

static bool parse_element(ply_reader *reader, ply_layout *layout, char *rest)
{
    const char *name = next_word(&rest);
    const char *count = next_word(&rest);
    if (!number_parse_whole(count, &layout->element_count) || layout->element_count > UINT32_MAX)
        return fail_at_line(reader, "expected a count below 2^32, found", count);
    if (layout->place >= AT_VERTICES) {
        layout->place = AFTER_VERTICES;
    } else if (strcmp(name, "vertex") == 0) {
        layout->place = AT_VERTICES;
        reader->vertex_count = (uint32_t)layout->element_count;
    } else {
        layout->place = BEFORE_VERTICES;
        layout->rows_before += layout->element_count;
    }
    return true;
}

static bool parse_type(const char *name, ply_property *property)
{
    static const struct {
        const char *name, *alias;
        size_t size;
        bool real;
    } types[] = {
        {"char", "int8", 1, false},    {"uchar", "uint8", 1, false},
        {"short", "int16", 2, false},  {"ushort", "uint16", 2, false},
        {"int", "int32", 4, false},    {"uint", "uint32", 4, false},
        {"float", "float32", 4, true}, {"double", "float64", 8, true},
    };
    for (size_t i = 0; i < sizeof types / sizeof *types; i++) {
        if (strcmp(name, types[i].name) == 0 || strcmp(name, types[i].alias) == 0) {
            property->size = types[i].size;
            property->real = types[i].real;
            property->is_signed = *name != 'u';
            return true;
        }
    }
    return false;
}

static bool parse_property(ply_reader *reader, ply_layout *layout, char *rest)
{
    const char *type = next_word(&rest);
    const char *name = next_word(&rest);
    if (layout->place == NO_ELEMENT)
        return fail_at_line(reader, "expected an element before the property", name);
    if (layout->place == AFTER_VERTICES ||
        (layout->place == BEFORE_VERTICES && layout->element_count == 0))
        return true;
    ply_property property = {.offset = reader->row_size};
    if (!parse_type(type, &property))
        return fail_at_line(reader, "expected a scalar type such as float, found", type);
    if (layout->place == BEFORE_VERTICES) {
        layout->bytes_before += layout->element_count * property.size;
        return true;
    }
    if (ply_find(reader, name) >= 0)
        return fail_at_line(reader, "a second property is named", name);
    if (reader->property_count == PLY_MAX_PROPERTIES)
        return fail_at_line(reader, "too many properties at", name);
    snprintf(property.name, sizeof property.name, "%s", name);
    reader->properties[reader->property_count++] = property;
    reader->row_size += property.size;
    return true;
}

static bool parse_header(ply_reader *reader, ply_layout *layout)
{
    char magic[3];
    if (fread(magic, 1, 3, reader->stream) != 3 || memcmp(magic, "ply", 3) != 0 ||
        !next_line(reader))
        return FAIL(reader->report, "%s: not a PLY file: it does not begin with 'ply'",
                    reader->path);
    while (next_line(reader)) {
        char *rest = reader->line;
        const char *keyword = next_word(&rest);
        bool ok = true;
        if (strcmp(keyword, "end_header") == 0)
            return true;
        if (strcmp(keyword, "format") == 0)
            ok = parse_format(reader, rest);
        else if (strcmp(keyword, "comment") == 0)
            parse_comment(reader, rest);
        else if (strcmp(keyword, "element") == 0)
            ok = parse_element(reader, layout, rest);
        else if (strcmp(keyword, "property") == 0)
            ok = parse_property(reader, layout, rest);
        else if (*keyword && strcmp(keyword, "obj_info") != 0)
            ok = fail_at_line(reader, "unknown header keyword", keyword);
        if (!ok)
            return false;
    }
    return fail_at_line(reader, "the file is truncated: expected", "end_header");
}

static bool seek_vertices(ply_reader *reader, const ply_layout *layout, uint64_t file_size)
{
    if (!reader->encoding || !reader->property_count)
        return FAIL(reader->report, "%s: the header has no %s", reader->path,
                    reader->encoding ? "vertex properties" : "format");
    bool ascii = reader->encoding == PLY_ASCII;
    uint64_t start = (uint64_t)ftello(reader->stream) + (ascii ? 0 : layout->bytes_before);
    uint64_t least_row_size = ascii ? 2 * reader->property_count - 1 : reader->row_size;
    uint64_t end = start + reader->vertex_count * least_row_size;
    if (end > file_size)
        return FAIL(reader->report,
                    "%s: byte %" PRIu64 ": the file is truncated: %u vertices need %" PRIu64
                    " bytes",
                    reader->path, file_size, reader->vertex_count, end);
    if (ascii) {
        for (uint64_t row = 0; row < layout->rows_before; row++)
            if (!next_line(reader))
                return fail_at_line(reader, "the file is truncated before the element", "vertex");
        return true;
    }
    if (layout->place == AT_VERTICES && file_size - end >= reader->row_size)
        report_warning(reader->report, "%s: ignored %" PRIu64 " bytes after the last vertex",
                       reader->path, file_size - end);
    if (fseeko(reader->stream, (off_t)start, SEEK_SET) != 0)
        return FAIL(reader->report, "%s: cannot seek to byte %" PRIu64, reader->path, start);
    return true;
}

ply_reader *ply_open(const char *path, io_report *report)
{
    ply_reader *reader = report_calloc(report, 1, sizeof *reader);
    if (!reader)
        return NULL;
    uint64_t file_size = 0;
    ply_layout layout = {0};
    reader->path = path;
    reader->report = report;
    reader->stream = file_open(path, &file_size, report);
    if (reader->stream && parse_header(reader, &layout) &&
        seek_vertices(reader, &layout, file_size))
        return reader;
    ply_close(reader);
    return NULL;
}

int ply_find(const ply_reader *reader, const char *name)
{
    for (size_t i = 0; i < reader->property_count; i++)
        if (strcmp(reader->properties[i].name, name) == 0)
            return (int)i;
    return -1;
}

static bool read_ascii_vertex(ply_reader *reader)
{
    do {
        if (!next_line(reader))
            return fail_at_line(reader, "the file is truncated inside the element", "vertex");
    } while (!reader->line[strspn(reader->line, BLANKS)]);
    char *rest = reader->line;
    for (size_t i = 0; i < reader->property_count; i++)
        if (!number_parse(next_word(&rest), &reader->values[i]))
            return fail_at_line(reader, "expected a number for", reader->properties[i].name);
    const char *extra = next_word(&rest);
    return !*extra || fail_at_line(reader, "more values than properties, from", extra);
}

static bool read_binary_vertex(ply_reader *reader)
{
    uint8_t row[PLY_MAX_PROPERTIES * sizeof(double)];
    if (fread(row, reader->row_size, 1, reader->stream) != 1)
        return FAIL(reader->report, "%s: byte %lld: cannot read a vertex", reader->path,
                    (long long)ftello(reader->stream));
    for (size_t i = 0; i < reader->property_count; i++) {
        const ply_property *property = &reader->properties[i];
        uint64_t bits = reader->encoding == PLY_BIG_ENDIAN
                            ? bytes_big_endian(row + property->offset, property->size)
                            : bytes_little_endian(row + property->offset, property->size);
        if (property->real)
            reader->values[i] = property->size == 4 ? bits_to_float(bits) : bits_to_double(bits);
        else
            reader->values[i] =
                property->is_signed ? bits_to_signed(bits, property->size) : (double)bits;
    }
    return true;
}

bool ply_read_vertex(ply_reader *reader)
{
    return reader->encoding == PLY_ASCII ? read_ascii_vertex(reader) : read_binary_vertex(reader);
}

void ply_close(ply_reader *reader)
{
    if (reader->stream)
        fclose(reader->stream);
    free(reader->line);
    free(reader);
}
