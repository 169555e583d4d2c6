/* NumPy's .npy files, as far as they hold plain numbers in C order. */
#ifndef FORMATS_NPY_H
#define FORMATS_NPY_H

#include "formats/report.h"

#include <stdint.h>

enum { NPY_MAX_RANK = 4 };

typedef struct npy_array {
    uint32_t rank;
    uint32_t shape[NPY_MAX_RANK];
    size_t count; /* the product of the shape */
    float *values;
} npy_array;

/* Floats and integers of any width and byte order all become float. */
bool npy_read(const char *path, npy_array *array, io_report *report);
void npy_free(npy_array *array);

#endif
