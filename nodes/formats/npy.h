/* NumPy's .npy files, as far as they hold little-endian float32 in C order. */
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

bool npy_read(const char *path, npy_array *array, io_report *report);
void npy_free(npy_array *array);

#endif
