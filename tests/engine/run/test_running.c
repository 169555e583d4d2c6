/* Small graphs on a real device: GPU-side numbers, replays, tables, loops and host nodes. */
#include "support/engine/random_graph.h"

#include <math.h>

#define STEPS(count) "version: 1\nparams: {steps: " #count "}\nnodes:\n"

enum { RANDOM_GRAPHS = 30 };

static void require_uints(const gr_array *array, const uint32_t *expected, size_t count)
{
    assert_int_equal(array_count(array) * array->element_size, count * sizeof *expected);
    for (size_t i = 0; i < count; i++)
        require(((const uint32_t *)array->data)[i] == expected[i], "element %zu is %u, not %u", i,
                ((const uint32_t *)array->data)[i], expected[i]);
}

static void require_notes(harness *test, const char *name, const double *expected, size_t count)
{
    assert_int_equal(harness_record_count(test, name), count);
    for (size_t i = 0; i < count; i++) {
        double value = harness_record_at(test, name, i)->value;
        require(value == expected[i], "note %zu of '%s' is %g, not %g", i, name, value,
                expected[i]);
    }
}

#define CAPTURED(test, name, ...)                                                \
    require_uints(harness_captured(test, name), (const uint32_t[]){__VA_ARGS__}, \
                  COUNT_OF(((const uint32_t[]){__VA_ARGS__})))
#define NOTED(test, name, ...)                               \
    require_notes(test, name, (const double[]){__VA_ARGS__}, \
                  COUNT_OF(((const double[]){__VA_ARGS__})))

static void require_same_records(const harness *first, const harness *second, const char *name,
                                 const char *yaml)
{
    size_t count = harness_record_count(first, name);
    require(harness_record_count(second, name) == count, "%s\ngives other records", yaml);
    for (size_t i = 0; i < count; i++) {
        const harness_record *a = harness_record_at(first, name, i);
        const harness_record *b = harness_record_at(second, name, i);
        size_t bytes = array_count(&a->array) * a->array.element_size;
        require(a->clock.step == b->clock.step && a->clock.iteration == b->clock.iteration &&
                    a->value == b->value && array_count(&a->array) == array_count(&b->array) &&
                    (!bytes || memcmp(a->array.data, b->array.data, bytes) == 0),
                "%s\ndiffers in record %zu, at step %u", yaml, i, a->clock.step);
    }
}

/* ---- Numbers on the GPU ---- */

static const char SHOW[] = "import graphrun;\n"
                           "uniform float real;\nuniform uint whole;\nuniform int signed_;\n"
                           "uniform bool flag;\n"
                           "[Shape(\"4\")] uniform Out<uint> bits;\n"
                           "[Threads(\"1\")] [numthreads(1, 1, 1)]\n"
                           "void main()\n{\n"
                           "    bits[0] = asuint(real);\n    bits[1] = whole;\n"
                           "    bits[2] = asuint(signed_);\n    bits[3] = flag ? 1 : 0;\n}\n";

static void gpu_expressions_agree_with_the_hosts(void **state)
{
    harness *test = *state;
    /* u = 23, big = 4000000001, i = -7, x = 2.75 */
    const char *texts[] = {"u + 4",
                           "x + i",
                           "u - 4",
                           "4 - u",
                           "big - (big + 2)",
                           "u * u",
                           "i * x",
                           "big * 2",
                           "u / 23",
                           "u / 4",
                           "x / i",
                           "u // 4",
                           "i // 2",
                           "big // 7",
                           "ceil_div(u, 4)",
                           "ceil_div(i, 2)",
                           "ceil_div(big, 256)",
                           "mod(u, 5)",
                           "mod(i, 5)",
                           "mod(x, 1)",
                           "mod(big, 1000)",
                           "min(u, 9)",
                           "min(i, x)",
                           "max(big, u)",
                           "max(i, x)",
                           "u ** 2",
                           "i ** 3",
                           "2 ** i",
                           "x ** 1.5",
                           "(u - 23) ** x",
                           "u < 24",
                           "u < 23",
                           "i < x",
                           "big - 1 < big",
                           "u == 23",
                           "big == big - 1",
                           "x == 2.75",
                           "u != 23",
                           "u >= 23",
                           "i > 0",
                           "u and i",
                           "u and x < 0",
                           "x < 0 or i",
                           "x < 0 or i > 0",
                           "not u",
                           "not u - 23",
                           "floor(x)",
                           "floor(-x)",
                           "ceil(x)",
                           "ceil(big)",
                           "round(x)",
                           "abs(i)",
                           "sqrt(u + 2.5)",
                           "exp(x)",
                           "log2(u)",
                           "log(x)",
                           "ceil(log2(u + 9))",
                           "clamp(i, -3, 3)",
                           "if(u, x, i)",
                           "if(i > 0, x, big)",
                           "big - 1",
                           "u + step",
                           "x * (step + 0.5)"};
    harness_feed(test, "u", array_of("uint", 4, 1, &(uint32_t){23}));
    harness_feed(test, "big", array_of("uint", 4, 1, &(uint32_t){4000000001}));
    harness_feed(test, "i", array_of("int", 4, 1, &(int32_t){-7}));
    harness_feed(test, "x", array_of("float", 4, 1, &(float){2.75F}));
    harness_write(test, "show.slang", SHOW);
    struct text yaml = {.owner = test};
    append(&yaml,
           "version: 1\nparams: {steps: 2, u: U.array, big: B.array, i: I.array, x: X.array}\n"
           "nodes:\n  U: {use: feed, name: u}\n  B: {use: feed, name: big}\n"
           "  I: {use: feed, name: i}\n  X: {use: feed, name: x}\n");
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        append(&yaml,
               "  s%zu: {use: show, real: &e \"%s\", whole: *e, signed_: *e, flag: *e}\n"
               "  n%zu: {use: note, name: host%zu, value: *e}\n",
               i, texts[i], i, i);
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        append(&yaml, "  c%zu: {use: capture, name: gpu%zu, input: s%zu.bits}\n", i, i, i);
    run(test, yaml.chars);
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        double host = harness_noted(test, harness_format(test, "host%zu", i));
        struct {
            float real;
            uint32_t whole;
            int32_t signed_;
            uint32_t flag;
        } gpu;
        memcpy(&gpu, harness_captured(test, harness_format(test, "gpu%zu", i))->data, sizeof gpu);
        require(fabs(gpu.real - host) <= 1e-5 * fabs(host) && gpu.whole == gr_uint_saturate(host) &&
                    gpu.signed_ == trunc(fmin(host, INT32_MAX)) && gpu.flag == (host != 0),
                "%s is %.10g, but the GPU has %.10g, %u, %d and %u", texts[i], host, gpu.real,
                gpu.whole, gpu.signed_, gpu.flag);
    }
    assert_true(harness_noted(test, "host1") == -4.25);
}

/* ---- Overflow and replay ---- */

/* A count that the host cannot foresee, a buffer of that size, and state that shows any repeat. */
#define SIZED(indent, name, count)                                                  \
    indent name "-seed: {use: ramp, n: 1, start: \"" count "\"}\n" indent name      \
                ": {use: ramp, n: " name "-seed.values, start: step}\n" indent name \
                "-memory: {use: remember, source: " name ".values}\n" indent name   \
                "-told: {use: note, name: " name ", value: " name "-memory.values}\n"

static uint32_t remembered(uint32_t memory, uint32_t start, uint32_t count)
{
    memory = memory * 31 + 1;
    for (uint32_t i = 0; i < count; i++)
        memory = memory * 31 + start + i;
    return memory;
}

static void replays_leave_no_trace(void **state)
{
    harness *test = *state;
    const char *yaml =
        STEPS(12) SIZED("  ", "first", "1 + 9 * step") "  loop:\n    repeat: 3\n    nodes:\n" SIZED(
            "      ", "inner", "2 ** (step / 2) // 1 * (1 + 4 * iteration)")
            SIZED("      ", "second", "step * step * (3 - iteration)")
                SIZED("  ", "last", "if(step == 11, 5000, 2)");
    const uint32_t capacities[] = {1, 10000};
    for (size_t k = 0; k < COUNT_OF(capacities); k++) {
        test->load.first_capacity = capacities[k];
        run(test, yaml);
        assert_in_range(test->stats.replays, k ? 0 : 12, k ? 0 : 60);
        uint32_t memory[4] = {0};
        const char *names[] = {"first", "inner", "second", "last"};
        for (uint32_t node = 0; node < 4; node++) {
            uint32_t rounds = node == 1 || node == 2 ? 3 : 1;
            assert_int_equal(harness_record_count(test, names[node]), 12 * rounds);
            for (uint32_t i = 0; i < 12 * rounds; i++) {
                uint32_t step = i / rounds;
                uint32_t round = i % rounds;
                const uint32_t counts[] = {1 + 9 * step,
                                           (uint32_t)pow(2, step / 2.0) * (1 + 4 * round),
                                           step * step * (3 - round), step == 11 ? 5000 : 2};
                memory[node] = remembered(memory[node], step, counts[node]);
                const harness_record *record = harness_record_at(test, names[node], i);
                assert_int_equal(record->clock.step, step);
                assert_int_equal(record->clock.iteration, round);
                assert_true(record->value == memory[node]);
            }
        }
    }
}

static void random_graphs_give_one_result_however_memory_is_planned(void **state)
{
    (void)state;
    uint32_t ran = 0;
    uint64_t replays = 0;
    for (uint32_t seed = 0; seed < RANDOM_GRAPHS; seed++) {
        harness *roomy = engine_harness();
        harness *tight = engine_harness();
        const char *yaml = random_graph(roomy, seed)->yaml;
        roomy->quiet = roomy->load.no_aliasing = true;
        roomy->load.first_capacity = 4096;
        tight->load.first_capacity = 1;
        tight->run.max_groups = 3;
        gr_status status = harness_run(roomy, yaml);
        assert_int_not_equal(status, GR_FAILED);
        if (status == GR_OK) {
            run(tight, yaml);
            require_same_records(roomy, tight, "sink", yaml);
            replays += tight->stats.replays;
            ran++;
        }
        harness_free(roomy);
        harness_free(tight);
    }
    assert_true(ran > RANDOM_GRAPHS / 2 && replays > ran);
}

static void a_count_that_no_memory_can_hold_fails_the_run(void **state)
{
    harness *test = *state;
    test->quiet = true;
    assert_int_equal(harness_run(test, STEPS(5) SIZED("  ", "a", "if(step == 3, 4e9, 1)")),
                     GR_FAILED);
    assert_non_null(
        strstr(harness_find_message(test, "too-large")->text, "'a.values' needs 14.9 GiB"));
    assert_int_equal(harness_record_count(test, "a"), 3);
}

/* The second variant alone needs a count, so a section ends between the two. */
static void exactly_one_variant_runs_even_across_sections(void **state)
{
    harness *test = *state;
    const char *body = "uniform Update<uint> values;\n"
                       "[Threads(\"1\")] [numthreads(1, 1, 1)] void main() { values[0] += 1; }\n";
    harness_write(test, "plain.slang",
                  harness_format(test, "import graphrun;\nuniform Node other;\n%s", body));
    harness_write(test, "counted.slang",
                  harness_format(test,
                                 "import graphrun;\nuniform Node other;\n"
                                 "[Default(\"other.total\")] uniform uint n;\n%s",
                                 body));
    const char *yaml =
        STEPS(40) "  zero: {use: ramp, n: 1, when: setup}\n"
                  "  a: {use: ramp, n: 3 * step}\n"
                  "  count: {use: tally, source: a.values, mask: 1}\n"
                  "  v: {variants: {one: plain, two: counted}, values: zero.values, other: count}\n"
                  "  sized: {use: ramp, n: count.total}\n"
                  "  keep: {use: remember, source: sized.values}\n"
                  "  n: {use: note, name: runs, value: zero.values - step}\n";
    gr_graph *graph = load(test, yaml);
    assert_ptr_not_equal(op_named(graph, "v: one")->section, op_named(graph, "v: two")->section);
    gr_graph_free(graph);
    run(test, yaml);
    assert_true(test->stats.replays > 0);
    for (size_t step = 0; step < 40; step++)
        assert_true(harness_record_at(test, "runs", step)->value == 1);
}

/* ---- Tables ---- */

enum { MOST_ROWS = 400 };

struct row {
    uint32_t cleared, copied, reset;
};

static void rows_move_with_all_their_columns(void **state)
{
    harness *test = *state;
    run(test,
        STEPS(6) "  t: {use: table, rows: 5}\n"
                 "  c: {use: columns, table: t}\n"
                 "  move: {use: move-rows, table: t, sources: pick.sources, when: step != 2}\n"
                 "  pick: {use: pick-rows, source: c.cleared, n: \"if(step == 3, 33, 3 * len(t) + "
                 "1)\"}\n"
                 "  a: {use: capture, name: cleared, input: c.cleared}\n"
                 "  b: {use: capture, name: copied, input: c.copied}\n"
                 "  d: {use: capture, name: reset, input: c.reset}\n"
                 "  e: {use: capture, name: wide, input: c.wide}\n"
                 "  n: {use: note, name: rows, value: len(t)}\n");
    NOTED(test, "rows", 16, 49, 49, 33, 100, 301);
    assert_true(test->stats.replays > 0);
    struct row rows[MOST_ROWS] = {{0}};
    uint32_t count = 5;
    for (uint32_t step = 0; step < 6; step++) {
        struct row old[MOST_ROWS];
        uint32_t old_count = count;
        for (uint32_t i = 0; i < count; i++)
            old[i] = (struct row){rows[i].cleared + i + 1, rows[i].copied + i + 1,
                                  rows[i].reset + i + 1};
        count = (uint32_t)harness_record_at(test, "rows", step)->value;
        uint32_t columns[4][6 * MOST_ROWS];
        for (uint32_t i = 0; i < count; i++) {
            struct row source = old[7 * i % old_count];
            rows[i] = step == 2
                          ? old[i]
                          : (struct row){0, source.copied, source.cleared % 2 ? 0 : source.reset};
            columns[0][i] = rows[i].cleared;
            columns[1][i] = rows[i].copied;
            columns[2][i] = rows[i].reset;
            for (uint32_t k = 0; k < 6; k++)
                columns[3][6 * i + k] = rows[i].copied * (k + 1);
        }
        const char *names[] = {"cleared", "copied", "reset", "wide"};
        for (size_t k = 0; k < COUNT_OF(names); k++)
            require_uints(&harness_record_at(test, names[k], step)->array, columns[k],
                          k == 3 ? 6 * count : count);
    }
}

/* The wide column starts in one page, and ends with 365 rows of 24 bytes. */
static void a_column_outgrows_the_largest_allocation(void **state)
{
    const char *yaml = STEPS(6) "  t: {use: table, rows: 5}\n"
                                "  c: {use: columns, table: t}\n"
                                "  move: {use: move-rows, table: t, sources: pick.sources}\n"
                                "  pick: {use: pick-rows, source: c.cleared, n: len(t) + 60}\n"
                                "  e: {use: capture, name: wide, input: c.wide}\n";
    harness *paged = *state, *whole = engine_harness();
    paged->run.max_allocation = 6144;
    run(paged, yaml);
    run(whole, yaml);
    require_same_records(whole, paged, "wide", yaml);
    assert_true(array_count(harness_captured(paged, "wide")) * 8 > paged->run.max_allocation);
    harness_free(whole);
}

static void rows_are_chosen_before_any_column_changes(void **state)
{
    harness *test = *state;
    run(test, HEAD "  t: {use: table, rows: 4}\n"
                   "  c: {use: columns, table: t}\n"
                   "  move: {use: move-rows, table: t, sources: pick.sources}\n"
                   "  pick: {use: pick-rows, source: c.cleared, n: 4}\n"
                   "  seen: {use: capture, name: reset, input: c.reset}\n");
    CAPTURED(test, "reset", 0, 4, 0, 2);
}

static void a_table_can_empty_and_fill_again(void **state)
{
    harness *test = *state;
    run(test, STEPS(2) "  t: {use: table, rows: 3}\n"
                       "  c: {use: columns, table: t}\n"
                       "  pick: {use: pick-rows, source: c.copied, n: 2 * step}\n"
                       "  move: {use: move-rows, table: t, sources: pick.sources}\n"
                       "  seen: {use: capture, name: copied, input: c.copied}\n");
    assert_int_equal(harness_record_at(test, "copied", 0)->array.shape[0], 0);
    CAPTURED(test, "copied", 0, 0);
}

static void a_buffer_has_the_shape_of_the_moment_it_is_made(void **state)
{
    harness *test = *state;
    run(test, HEAD "  t: {use: table, rows: 2}\n"
                   "  c: {use: columns, table: t}\n"
                   "  early: {use: note, name: early, value: len(after.values)}\n"
                   "  before: {use: blend, a: c.copied}\n"
                   "  pick: {use: pick-rows, source: c.copied, n: 3}\n"
                   "  move: {use: move-rows, table: t, sources: pick.sources}\n"
                   "  after: {use: blend, a: c.copied}\n"
                   "  old: {use: capture, name: before, input: before.values}\n"
                   "  new: {use: capture, name: after, input: after.values}\n");
    CAPTURED(test, "before", 3, 6);
    CAPTURED(test, "after", 3, 6, 3);
}

/* ---- Loops ---- */

static void a_sum_that_is_read_after_its_loop_covers_all_iterations(void **state)
{
    harness *test = *state;
    run(test, STEPS(3) "  loop:\n    repeat: step + 1\n    nodes:\n"
                       "      a: {use: ramp, n: 1, start: iteration + 1}\n"
                       "      whole: {use: tally, source: a.values}\n"
                       "      each: {use: tally, source: a.values}\n"
                       "      sized: {use: ramp, n: each.total}\n"
                       "      n: {use: note, name: each, value: each.total}\n"
                       "  n: {use: note, name: whole, value: loop.whole.total}\n"
                       "  last: {use: capture, name: sized, input: loop.sized.values}\n");
    NOTED(test, "whole", 1, 3, 6);
    NOTED(test, "each", 1, 1, 2, 1, 2, 3);
    CAPTURED(test, "sized", 0, 1, 2);
}

static void a_loop_changes_a_buffer_whose_shape_follows_the_step(void **state)
{
    harness *test = *state;
    static const char graph[] = STEPS(3) "  a: {use: ramp, n: %s + 1}\n"
                                         "  more: {use: bump, values: a.values, repeat: 2}\n"
                                         "  last: {use: capture, name: last, input: a.values}\n";
    run(test, harness_format(test, graph, "step"));
    CAPTURED(test, "last", 11, 111, 211);
    test->quiet = true;
    assert_int_equal(harness_run(test, harness_format(test, graph, "iteration")), GR_BAD_INPUT);
    assert_non_null(harness_find_message(test, "wrong-shape"));
}

static void what_a_later_iteration_needs_is_ready_ahead_of_the_loop(void **state)
{
    harness *test = *state;
    run(test,
        STEPS(3) "  a: {use: ramp, n: 1, start: step + 1}\n"
                 "  add: {use: scatter, source: a.values, values: a.values.grad, when: step == 0}\n"
                 "  first: {use: note, name: first, value: a.values, when: step == 0}\n"
                 "  loop:\n    repeat: 2\n    when: iteration == 1\n    nodes:\n"
                 "      number: {use: note, name: number, value: a.values}\n"
                 "      sum: {use: note, name: sum, value: a.values.grad}\n");
    NOTED(test, "number", 1, 2, 3);
    NOTED(test, "sum", 1, 0, 0);
}

static void the_last_iteration_can_leave_a_result(void **state)
{
    harness *test = *state;
    run(test, STEPS(2) "  a: {use: ramp, n: 1, start: 10 * step + iteration, repeat: 3, when: "
                       "iteration == 2}\n"
                       "  n: {use: note, name: n, value: a.values}\n"
                       "  end: {use: note, name: n, value: a.values, when: final}\n");
    NOTED(test, "n", 2, 12, 12);
}

/* ---- Host nodes ---- */

static void item_shape(void *context, uint32_t item, uint32_t *shape)
{
    shape[0] = context ? item + 1 : 1;
}

static gr_status fill_item(gr_host *host, void *context, uint32_t item, void *data)
{
    if (item == gr_host_number(host, "broken"))
        return gr_host_fail(host, GR_BAD_INPUT, "broken", "item %u is broken", item);
    for (uint32_t i = 0; i < (context ? item + 1 : 1); i++)
        ((uint32_t *)data)[i] = 10 + item;
    return GR_OK;
}

static uint32_t select_item(void *context, gr_clock clock)
{
    (void)context;
    return clock.step + clock.iteration;
}

static gr_status open_source(gr_host *host, void *state)
{
    gr_items items = {"uint",    4,           1,
                      3,         NULL,        item_shape,
                      fill_item, select_item, gr_host_number(host, "streamed") != 0};
    gr_host_give_items(host, "number", &items);
    items.context = state;
    gr_host_give_items(host, "row", &items);
    return GR_OK;
}

static const gr_host_node SOURCE = {
    .name = "source",
    .fields = (const gr_field[]){{"broken", GR_FIELD_CONSTANT, .fallback = "-1"},
                                 {"streamed", GR_FIELD_CONSTANT, .fallback = "false"},
                                 {.name = "number", .kind = GR_FIELD_GIVES_ITEMS},
                                 {.name = "row", .kind = GR_FIELD_GIVES_ITEMS},
                                 {0}},
    .open = open_source,
};

static void items_follow_the_clock(void **state)
{
    harness *test = *state;
    harness_add_host_node(test, &SOURCE);
    const char *yaml =
        STEPS(4) "  s: {use: source}\n"
                 "  sum: {use: tally, source: s.row}\n"
                 "  n: {use: note, name: sum, value: sum.total + 100 * s.number}\n"
                 "  inner: {use: note, name: inner, value: s.number, repeat: 2, when: step == 1}\n"
                 "  seen: {use: capture, name: row, input: s.row, when: step == 2}\n";
    for (int streamed = 0; streamed < 2; streamed++) {
        harness_override(test, "s.streamed=%d", streamed);
        gr_graph *graph = load(test, yaml);
        assert_int_equal(find_op(graph, "fetch s.row") != NULL, streamed);
        gr_graph_free(graph);
        run(test, yaml);
        NOTED(test, "sum", 1010, 1122, 1236, 1010);
        NOTED(test, "inner", 11, 12);
        CAPTURED(test, "row", 12, 12, 12);
    }

    test->quiet = true;
    harness_override(test, "s.broken=2");
    assert_int_equal(harness_run(test, yaml), GR_BAD_INPUT);
    assert_int_equal(test->stats.submissions, 0);
}

static char calls[64]; /* a letter for each callback of `reverse` */

static gr_status called(gr_host *host, char letter)
{
    calls[strlen(calls)] = letter;
    return strcmp(calls, gr_host_text(host, "fail_after")) == 0 ? GR_FAILED : GR_OK;
}

static gr_status open_reverse(gr_host *host, void *state)
{
    (void)state;
    memset(calls, 0, sizeof calls);
    return called(host, 'o');
}

static gr_status start_reverse(gr_host *host, void *state)
{
    (void)state;
    return called(host, 's');
}

static gr_status run_reverse(gr_host *host, void *state)
{
    (void)state;
    gr_array input = gr_host_array(host, "input");
    gr_array output = gr_host_array(host, "output");
    for (uint32_t i = 0; output.data && i < input.shape[0]; i++)
        ((uint32_t *)output.data)[i] = ((const uint32_t *)input.data)[input.shape[0] - 1 - i];
    return called(host, 'r');
}

static gr_status finish_reverse(gr_host *host, void *state)
{
    (void)state;
    return called(host, 'f');
}

static void close_reverse(void *state)
{
    (void)state;
    calls[strlen(calls)] = 'c';
}

static const gr_host_node REVERSE = {
    .name = "reverse",
    .fields = (const gr_field[]){{"fail_after", GR_FIELD_TEXT, .fallback = "never"},
                                 {"input", GR_FIELD_INPUT, .type = "uint", .element_size = 4},
                                 {"output", GR_FIELD_OUTPUT, .optional = true, .type = "uint",
                                  .element_size = 4, .shape = "len(input)"},
                                 {0}},
    .open = open_reverse,
    .start = start_reverse,
    .run = run_reverse,
    .finish = finish_reverse,
    .close = close_reverse,
};

#define THROUGH_HOST                                \
    STEPS(3)                                        \
    "  n: {use: ramp, n: 1, start: 2 * step + 1}\n" \
    "  a: {use: ramp, n: n.values}\n"               \
    "  host: {use: reverse, input: a.values}\n"
#define BACK_TO_GPU                                    \
    "  b: {use: blend, a: host.output, b: a.values}\n" \
    "  seen: {use: capture, name: b, input: b.values}\n"

static void a_host_nodes_output_reaches_the_gpu_in_the_same_step(void **state)
{
    harness *test = *state;
    harness_add_host_node(test, &REVERSE);
    test->load.first_capacity = 1;
    run(test, THROUGH_HOST BACK_TO_GPU);
    CAPTURED(test, "b", 12, 10, 8, 6, 4);
    assert_string_equal(calls, "osrrrfc");
    assert_int_equal(test->stats.replays, 2);
}

static void a_failing_host_node_fails_the_run_and_is_only_closed(void **state)
{
    harness *test = *state;
    harness_add_host_node(test, &REVERSE);
    test->quiet = true;
    const char *moments[] = {"o", "os", "osr", "osrrr", "osrrrf"};
    for (size_t i = 0; i < COUNT_OF(moments); i++)
        for (int awaited = 0; awaited < 2; awaited++) {
            harness_override(test, "host.fail_after=%s", moments[i]);
            assert_int_equal(harness_run(test, awaited ? THROUGH_HOST BACK_TO_GPU : THROUGH_HOST),
                             GR_FAILED);
            assert_string_equal(calls, harness_format(test, "%sc", moments[i]));
            assert_non_null(strstr(harness_find_message(test, "host-node")->text,
                                   ":6:3: error: 'host' failed"));
        }
}

/* ---- The device ---- */

static void long_dispatches_fold(void **state)
{
    harness *test = *state;
    test->run.max_groups = 7;
    run(test, HEAD "  a: {use: ramp, n: 1000, start: 1}\n"
                   "  odd: {use: tally, source: a.values, mask: 1}\n"
                   "  b: {use: ramp, n: odd.total + 1}\n"
                   "  sum: {use: tally, source: b.values}\n"
                   "  n: {use: note, name: sum, value: sum.total}\n");
    NOTED(test, "sum", 125250);
}

static void floats_add_up_with_and_without_float_atomics(void **state)
{
    harness *test = *state;
    harness_write(test, "halves.slang",
                  "import graphrun;\n[Shape(\"2\")] uniform Add<float2> sums;\n"
                  "[Threads(\"1024\")] [numthreads(64, 1, 1)]\n"
                  "void main() { sums.add(threadIndex() % 2, float2(0.5, threadIndex())); }\n");
    for (int without = 0; without < 2; without++) {
        test->run.no_float_atomics = without;
        run(test,
            STEPS(2) "  h: {use: halves}\n  seen: {use: capture, name: sums, input: h.sums}\n");
        const float expected[] = {256, 511 * 512, 256, 512 * 512};
        assert_memory_equal(harness_captured(test, "sums")->data, expected, sizeof expected);
    }
}

static void a_dispatch_that_the_device_cannot_run_is_refused(void **state)
{
    harness *test = *state;
    test->quiet = true;
    const char *sizes[] = {"[Groups(\"1\")] [numthreads(1024, 16, 1)]",
                           "[Groups(\"1, 2 ** 32 - 1\")] [numthreads(1, 1, 1)]"};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        harness_write(
            test, "huge.slang",
            harness_format(test,
                           "import graphrun;\n[Shape(\"1\")] uniform Update<uint> values;\n"
                           "%s void main() { values[0] = 1; }\n",
                           sizes[i]));
        assert_int_equal(harness_run(test, HEAD "  h: {use: huge}\n"), GR_FAILED);
        assert_non_null(harness_find_message(test, "too-large"));
    }
}

static void in_steady_state_the_host_neither_records_nor_waits(void **state)
{
    harness *test = *state;
    gr_stats stats[2];
    test->load.first_capacity = 1;
    for (int i = 0; i < 2; i++) {
        harness_override(test, "steps=%d", i ? 300 : 30);
        run(test, STEPS(1) SIZED("  ", "a",
                                 "10 * mod(step, 7)") "  rare: {use: bump, values: "
                                                      "a-memory.values, when: {every: 5}}\n"
                                                      "  b: {use: ramp, n: 1, when: {every: 3}}\n"
                                                      "  loop: {use: remember, source: b.values, "
                                                      "repeat: 2, when: {every: 3}}\n");
        stats[i] = test->stats;
    }
    assert_true(stats[1].submissions > stats[0].submissions + 270);
    assert_int_equal(stats[1].recordings, stats[0].recordings);
    assert_int_equal(stats[1].drains, stats[0].drains);
    assert_int_equal(stats[1].drains, stats[1].replays);
    assert_int_equal(stats[1].peak_device_bytes, stats[0].peak_device_bytes);
}

static void a_run_of_no_steps_still_sets_up_and_ends_and_happens_once(void **state)
{
    harness *test = *state;
    gr_graph *graph =
        load(test, STEPS(0) "  a: {use: ramp, n: 1, start: 4, when: setup}\n"
                            "  up: {use: bump, values: a.values}\n"
                            "  n: {use: note, name: n, value: a.values, when: final}\n");
    assert_int_equal(gr_graph_run(graph, &test->run, NULL), GR_OK);
    test->quiet = true;
    assert_int_equal(gr_graph_run(graph, &test->run, NULL), GR_BAD_INPUT);
    gr_graph_free(graph);
    NOTED(test, "n", 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ENGINE_TEST(gpu_expressions_agree_with_the_hosts),
        ENGINE_TEST(replays_leave_no_trace),
        ENGINE_TEST(random_graphs_give_one_result_however_memory_is_planned),
        ENGINE_TEST(a_count_that_no_memory_can_hold_fails_the_run),
        ENGINE_TEST(exactly_one_variant_runs_even_across_sections),
        ENGINE_TEST(rows_move_with_all_their_columns),
        ENGINE_TEST(a_column_outgrows_the_largest_allocation),
        ENGINE_TEST(rows_are_chosen_before_any_column_changes),
        ENGINE_TEST(a_table_can_empty_and_fill_again),
        ENGINE_TEST(a_buffer_has_the_shape_of_the_moment_it_is_made),
        ENGINE_TEST(a_sum_that_is_read_after_its_loop_covers_all_iterations),
        ENGINE_TEST(a_loop_changes_a_buffer_whose_shape_follows_the_step),
        ENGINE_TEST(what_a_later_iteration_needs_is_ready_ahead_of_the_loop),
        ENGINE_TEST(the_last_iteration_can_leave_a_result),
        ENGINE_TEST(items_follow_the_clock),
        ENGINE_TEST(a_host_nodes_output_reaches_the_gpu_in_the_same_step),
        ENGINE_TEST(a_failing_host_node_fails_the_run_and_is_only_closed),
        ENGINE_TEST(long_dispatches_fold),
        ENGINE_TEST(floats_add_up_with_and_without_float_atomics),
        ENGINE_TEST(a_dispatch_that_the_device_cannot_run_is_refused),
        ENGINE_TEST(in_steady_state_the_host_neither_records_nor_waits),
        ENGINE_TEST(a_run_of_no_steps_still_sets_up_and_ends_and_happens_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
