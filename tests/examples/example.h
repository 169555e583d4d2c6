/* Runs an example, copied elsewhere, on a small sample scene. */
#ifndef TESTS_EXAMPLES_EXAMPLE_H
#define TESTS_EXAMPLES_EXAMPLE_H

#include "support/files.h"
#include "support/harness.h"
#include "support/require.h"

#include <dirent.h>
#include <math.h>
#include <string.h>

enum { STEPS = 120, SAMPLE_POINTS = 4000 };

static inline int open_harness(void **state)
{
    harness *test = harness_new();
    harness_override(test, "out=%s", path_join(test->folder, "out"));
    harness_override(test, "overwrite=true");
    harness_override(test, "downscale=4");
    harness_override(test, "steps=%d", STEPS);
    /* One variant, so that a software driver has less to compile. */
    harness_override(test, "raster-bwd.variant=per-splat");
    *state = test;
    return 0;
}

static inline int close_harness(void **state)
{
    harness_free(*state);
    return 0;
}

/* Puts the example's files beside the test's graph, and its train.yaml under the name returned. */
static inline const char *copy_example(harness *test, const char *name)
{
    const char *folder = path_join("examples", name);
    DIR *directory = opendir(folder);
    require(directory, "%s is missing", folder);
    for (struct dirent *entry = readdir(directory); entry; entry = readdir(directory)) {
        bool is_graph = strcmp(entry->d_name, "train.yaml") == 0;
        if (strstr(entry->d_name, ".yaml") || strstr(entry->d_name, ".slang"))
            harness_write(test, is_graph ? "example.yaml" : entry->d_name,
                          read_text(path_join(folder, entry->d_name)));
    }
    closedir(directory);
    return "example.yaml";
}

/* Trains `base` with more nodes, one of which notes the number of splats after every step. */
static inline void train(harness *test, const char *base, const char *nodes)
{
    const char *yaml = harness_format(test,
                                      "version: 1\nextends: %s\nnodes:\n%s  tally: {use: note, "
                                      "name: splats, value: len(splats.means)}\n",
                                      base, nodes);
    assert_int_equal(harness_run(test, yaml), GR_OK);
}

/* For graphs that extend train.yaml: a step takes every other pixel of every other row. */
static inline void skip_pixels(harness *test, unsigned downscale)
{
    harness_override(test, "view.pixels=%u", 192 * 128 / (4 * downscale * downscale));
    harness_override(test, "downscale=%u", downscale);
}

static inline double splats_after(const harness *test, size_t step)
{
    return harness_record_at(test, "splats", step)->value;
}

static inline double test_psnr(const harness *test)
{
    const char *key = "\"psnr\":";
    const char *found = strstr(read_text(path_join(test->folder, "out/metrics.json")), key);
    require(found, "metrics.json has no PSNR");
    return strtod(found + strlen(key), NULL);
}

/* The mean of the last numbers noted under the name "error". */
static inline double late_error(const harness *test)
{
    enum { LATE_STEPS = 20 };
    size_t count = harness_record_count(test, "error");
    double sum = 0;
    for (size_t step = count - LATE_STEPS; step < count; step++)
        sum += harness_record_at(test, "error", step)->value;
    return sum / LATE_STEPS;
}

#define EXAMPLE_TEST(function) \
    cmocka_unit_test_setup_teardown(function, open_harness, close_harness)

#endif
