/* Prefix sums. */
#include "graph_builder.h"
#include "random.h"

typedef struct scan_case {
    uint32_t count;
    uint32_t least, greatest; /* of the values */
    uint32_t *offsets;        /* expected */
    uint64_t total;
} scan_case;

static void add_scan(scan_case *scan)
{
    uint32_t *values = NEW_ARRAY(uint32_t, scan->count);
    for (uint32_t i = 0; i < scan->count; i++)
        values[i] = scan->least + random_below(scan->greatest - scan->least + 1);
    scan->offsets = NEW_ARRAY(uint32_t, scan->count);
    for (uint32_t i = 0; i < scan->count; i++) {
        scan->offsets[i] = (uint32_t)scan->total;
        scan->total += values[i];
    }
    feed_uints("values", values, scan->count);
    add_node("scan: {use: scan, values: values.array}");
    capture("scan.offsets");
    capture("scan.total");
}

static void check_scans(scan_case *scans, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        select_case(i);
        add_scan(&scans[i]);
    }
    run_steps(1);
    for (size_t i = 0; i < count; i++) {
        const scan_case *scan = &scans[i];
        select_case(i);
        uint32_t total = scan->total < UINT32_MAX ? (uint32_t)scan->total : UINT32_MAX;
        assert_uints_equal(name_in_case("total"), captured("scan.total", 1), &total, 1);
        if (total == scan->total)
            assert_uints_equal(name_in_case("offsets"), captured("scan.offsets", scan->count),
                               scan->offsets, scan->count);
    }
}

static void sums_around_every_block_size(void **state)
{
    (void)state;
    /* Past the last, the blocks' totals take more than one round. */
    static const uint32_t edges[] = {1, 4, 32, 128, 256, 1024, 2048, 1024 * 1024};
    scan_case scans[3 * COUNT_OF(edges)];
    for (uint32_t i = 0; i < COUNT_OF(scans); i++)
        scans[i] = (scan_case){.count = edges[i / 3] + i % 3 - 1, .greatest = 1000};
    check_scans(scans, COUNT_OF(scans));
}

static void sums_with_folded_dispatches(void **state)
{
    (void)state;
    graph.harness->run.max_groups = 13;
    check_scans(&(scan_case){.count = 30000, .greatest = 9}, 1);
}

/* A total that wrapped around would size a buffer too small. */
static void total_saturates(void **state)
{
    (void)state;
    scan_case scans[] = {
        {.count = 4096, .least = (1 << 20) - 1, .greatest = (1 << 20) - 1}, /* just fits */
        {.count = 4096, .least = 1 << 20, .greatest = 1 << 20},             /* wraps to 0 */
        {.count = 5000, .least = 1 << 19, .greatest = 1 << 21},
        {.count = 1024, .least = 1 << 22, .greatest = 1 << 23}, /* within one block */
        {.count = 100000, .greatest = 1 << 21},
    };
    check_scans(scans, COUNT_OF(scans));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GRAPH_TEST(sums_around_every_block_size),
        GRAPH_TEST(sums_with_folded_dispatches),
        GRAPH_TEST(total_saturates),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
