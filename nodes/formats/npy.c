#include "formats/npy.h"

#include "formats/bytes.h"
#include "formats/file.h"

#include <ctype.h>
#include <stdlib.h>

/* The text after a key of the header, which is a Python dictionary. */
static const char *value_of(const char *header, const char *key)
{
    const char *found = strstr(header, key);
    if (!found)
        return "";
    found += strlen(key);
    return found + strspn(found, "'\": ");
}

static bool parse_shape(const char *text, npy_array *array)
{
    if (*text++ != '(')
        return false;
    array->count = 1;
    for (text += strspn(text, " "); *text != ')'; text += strspn(text, "L, ")) {
        if (!isdigit((unsigned char)*text) || array->rank == NPY_MAX_RANK)
            return false;
        char *end = NULL;
        unsigned long long length = strtoull(text, &end, 10);
        if (length > UINT32_MAX || (length && array->count > SIZE_MAX / sizeof(float) / length))
            return false;
        array->shape[array->rank++] = (uint32_t)length;
        array->count *= (size_t)length;
        text = end;
    }
    return true;
}

static bool parse(const char *path, char *bytes, size_t size, npy_array *array, io_report *report)
{
    if (size < 12 || memcmp(bytes, "\x93NUMPY", 6) != 0)
        return FAIL(report, "%s: not a .npy file", path);
    size_t header_start = bytes[6] == 1 ? 10 : 12;
    size_t header_size = (size_t)bytes_little_endian(bytes + 8, header_start - 8);
    if (header_size == 0 || header_size > size - header_start)
        return FAIL(report, "%s: byte %zu: the file ends inside its header", path, size);
    size_t data_start = header_start + header_size;
    bytes[data_start - 1] = '\0'; /* the header's final newline */

    const char *header = bytes + header_start;
    if (strncmp(value_of(header, "descr"), "<f4", 3) != 0)
        return FAIL(report, "%s: the values are not little-endian float32 ('<f4')", path);
    if (strncmp(value_of(header, "fortran_order"), "False", 5) != 0)
        return FAIL(report, "%s: the values are not in C order", path);
    if (!parse_shape(value_of(header, "shape"), array))
        return FAIL(report, "%s: expected a shape of at most %d lengths", path, NPY_MAX_RANK);
    if (size - data_start != array->count * sizeof(float))
        return FAIL(report, "%s: byte %zu: the shape needs %zu bytes, but %zu follow", path,
                    data_start, array->count * sizeof(float), size - data_start);

    array->values = report_calloc(report, array->count, sizeof(float));
    if (!array->values)
        return false;
    for (size_t i = 0; i < array->count; i++)
        array->values[i] = bits_to_float(bytes_little_endian(bytes + data_start + 4 * i, 4));
    return true;
}

bool npy_read(const char *path, npy_array *array, io_report *report)
{
    *array = (npy_array){0};
    size_t size = 0;
    char *bytes = file_read(path, &size, report);
    bool ok = bytes && parse(path, bytes, size, array, report);
    free(bytes);
    return ok;
}

void npy_free(npy_array *array)
{
    free(array->values);
    *array = (npy_array){0};
}
