#include "common/neighbours.h"

#include "common/statistics.h"

/* Ties go by row, so that the order does not depend on the C library's sort. */
static int compare_keys(const void *left, const void *right)
{
    const located_row *a = left;
    const located_row *b = right;
    if (a->key != b->key)
        return a->key < b->key ? -1 : 1;
    return (a->row > b->row) - (a->row < b->row);
}

static void halve(located_row *rows, size_t count, size_t group, size_t sorted_axis)
{
    if (count <= group)
        return;
    size_t axis = longest_axis(rows, count, sizeof *rows);
    for (size_t i = 0; i < count; i++)
        rows[i].key = rows[i].mean[axis];
    if (axis != sorted_axis)
        qsort(rows, count, sizeof *rows, compare_keys);
    size_t half = (count + group - 1) / group / 2 * group;
    halve(rows, half, group, axis);
    halve(rows + half, count - half, group, axis);
}

void group_neighbours(located_row *rows, size_t count, size_t group)
{
    halve(rows, count, group, SIZE_MAX);
}
