/* Puts rows in an order in which each run of so many lies close together. */
#pragma once

#include "common/libc.h"

typedef struct located_row {
    float mean[3];
    float size; /* for the caller */
    uint32_t row;
    float key; /* its place along the axis that is being sorted */
} located_row;

/* Halves space until each part is one run of `group` rows. Only the last may be shorter. */
void group_neighbours(located_row *rows, size_t count, size_t group);
