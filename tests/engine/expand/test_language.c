/* What a graph's text means. Nothing here touches Vulkan. */
#include "support/engine/fixture.h"

#include <math.h>

#define KEEP(source) "  keep: {use: remember, source: " source "}\n"

static double value_at(const gr_graph *graph, const char *op, const char *field, uint32_t step)
{
    return gr_expr_evaluate(binding_of(graph, op, field)->values[0],
                            (gr_clock){step, graph->steps, 0}, NULL);
}

/* The ops' names in running order, between spaces. */
static const char *order_of(harness *test, const char *yaml)
{
    gr_graph *graph = load(test, yaml);
    struct text order = {.owner = test};
    append(&order, "%s", "");
    EACH (const struct op, op, graph->ops)
        if (op->kind != OP_SNAPSHOT && !gr_text_starts_with(op->name, "clear "))
            append(&order, "%s%s", order.length ? " " : "", op->name);
    gr_graph_free(graph);
    return order.chars;
}

static const char *plan_of(harness *test, const gr_graph *graph)
{
    const char *path = path_join(test->folder, "plan.txt");
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    gr_graph_print_plan(graph, file);
    assert_int_equal(fclose(file), 0);
    return read_text(path);
}

static void expressions_have_the_usual_values(void **state)
{
    harness *test = *state;
    const struct {
        const char *text;
        double value; /* at step 50 of 200 */
    } cases[] = {
        {"1 + 2 * 3", 7},
        {"(1 + 2) * 3", 9},
        {"10 - 3 - 2", 5},
        {"12 / 4 / 2", 1.5},
        {"7 // 2", 3},
        {"-7 // 2", -4},
        {"2 ** 3 ** 2", 512},
        {"-2 ** 2", -4},
        {"2 ** -1", 0.5},
        {"- -3 + +1", 4},
        {"30_000 + .5 + 1e2 + 25E-2", 30100.75},
        {"step-1", 49},
        {"steps + iteration + seed", 207},
        {"10%", 20},
        {"0.3% + 0.2%", 1},
        {"step < 50", 0},
        {"step <= 50", 1},
        {"step > 49", 1},
        {"step >= 51", 0},
        {"step == 25%", 1},
        {"step != 50", 0},
        {"true and step", 1},
        {"False or 0", 0},
        {"1 or 0 and 0", 1},
        {"not step == 49", 1},
        {"not not step", 1},
        {"min(step, 3) + max(step, 3)", 53},
        {"mod(step, 7) + mod(-1, 10)", 10},
        {"ceil_div(step, 16)", 4},
        {"pow(step, 2)", 2500},
        {"floor(-1.5) * ceil(2.5)", -6},
        {"round(2.5) + round(2.4)", 5},
        {"abs(3 - step) + abs(2)", 49},
        {"sqrt(step * 2)", 10},
        {"exp(1)", M_E},
        {"log(100)", 2 * M_LN10},
        {"log2(1024)", 10},
        {"clamp(step, 0, 9) + clamp(-1, 2, 9)", 11},
        {"if(step > 60, 1, 2) + if(step, 10, 20)", 12},
        {"decay(16, 1)", 8},
        {"given(rate) + 2 * given(nothing)", 1},
        {"either(nothing, 4) + either(rate, 100)", 4.25},
        {"$rate + twice", 0.75},
        {"size.depth", 3},
        {"len(grid.array) * 100 + dim(grid.array, 1) * 10", 230},
        {"size(grid.array)", 6},
    };
    harness_feed(test, "grid", (gr_array){"uint", 4, 2, {2, 3}, (uint32_t[6]){0}});
    struct text yaml = {.owner = test};
    append(&yaml, "version: 1\n"
                  "params: {steps: 200, seed: 7, rate: 0.25, twice: 2 * rate, nothing: null,\n"
                  "         size: {depth: 3}}\n"
                  "nodes:\n  grid: {use: feed, name: grid}\n");
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        append(&yaml, "  n%zu: {use: note, name: n, value: \"%s\"}\n", i, cases[i].text);
    gr_graph *graph = load(test, yaml.chars);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        double value = value_at(graph, harness_format(test, "n%zu", i), "value", 50);
        require(fabs(value - cases[i].value) < 1e-12, "%s is %g", cases[i].text, value);
    }
    gr_graph_free(graph);
}

/* Memory is planned from bounds, so they must hold at every step. */
static void bounds_hold_every_value(void **state)
{
    harness *test = *state;
    const char *texts[] = {"(step - 4) * (step - 7)", "10 / (step + 1)",   "-step // 3",
                           "ceil_div(9, step + 1)",   "mod(step - 5, 4)",  "0.5 ** (step - 3)",
                           "(step - 3) ** 2",         "abs(step - 6)",     "sqrt(step) - exp(step)",
                           "if(step < 3, -step, 99)", "step == 4 or step", "not step"};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        gr_graph *graph = load(test, harness_format(test,
                                                    "version: 1\nparams: {steps: 10}\nnodes:\n"
                                                    "  n: {use: note, name: n, value: \"%s\"}\n",
                                                    texts[i]));
        struct interval bounds = gr_expr_bounds(graph, binding_of(graph, "n", "value")->values[0]);
        for (uint32_t step = 0; step <= 10; step++) {
            double value = value_at(graph, "n", "value", step);
            require(bounds.least <= value && value <= bounds.greatest, "%s is %g at step %u",
                    texts[i], value, step);
        }
        gr_graph_free(graph);
    }
}

static void overrides_reach_into_groups(void **state)
{
    harness *test = *state;
    harness_override(test, "outer.inner.n.value=7");
    harness_override(test, "outer.repeat=2");
    run(test, HEAD "  outer: {nodes: {inner: {nodes: {n: {use: note, name: n, value: 1}}}}}\n");
    assert_int_equal(harness_record_count(test, "n"), 2);
    assert_true(harness_noted(test, "n") == 7);
}

static void overrides_add_and_remove_nodes(void **state)
{
    harness *test = *state;
    harness_override(test, "gone=null");
    harness_override(test, "one.use=note");
    harness_override(test, "one.name={step}.npy");
    harness_override(test, "one.value=step");
    harness_override(test, "one.when={at: [1, 3]}");
    harness_override(test, "two={use: note, name: two, value: $steps + 1}");
    run(test,
        "version: 1\nparams: {steps: 4}\nnodes:\n  gone: {use: note, name: gone, value: 1}\n");
    assert_int_equal(harness_record_count(test, "gone"), 0);
    assert_int_equal(harness_record_count(test, "{step}.npy"), 2);
    assert_true(harness_noted(test, "{step}.npy") == 3 && harness_noted(test, "two") == 5);
}

static void overrides_set_parameters_and_settings(void **state)
{
    harness *test = *state;
    harness_override(test, "n=3");
    harness_override(test, "n=2 * 4");
    harness_override(test, "use=5");
    harness_override(test, "label=a$b, c");
    harness_override(test, "gone=null");
    harness_override(test, "a.start=null");
    harness_override(test, "told.value=step + use + given(gone)");
    gr_graph *graph =
        load(test, "version: 1\nparams: {n: 1, use: 1, label: x, gone: 1}\nnodes:\n"
                   "  a: {use: ramp, n: $n, start: 9}\n"
                   "  told: {use: note, name: \"$label/${n}_$$\", value: 0}\n" KEEP("a.values"));
    assert_true(value_at(graph, "a", "n", 0) == 8);
    assert_true(value_at(graph, "a", "start", 0) == 0);
    assert_true(value_at(graph, "told", "value", 1) == 6);
    assert_string_equal(binding_of(graph, "told", "name")->text, "a$b, c/2 * 4_$");
    gr_graph_free(graph);
}

static void extends_merges_removes_and_replaces(void **state)
{
    harness *test = *state;
    harness_write(test, "base/first.yaml",
                  "version: 1\nparams: {n: 4, start: 2}\nnodes:\n"
                  "  a: {use: ramp, n: $n, start: 7}\n"
                  "  b: {use: ramp, n: 5, start: \"either(start, 30)\"}\n"
                  "  retyped: {use: ramp, n: 6}\n"
                  "  grouped: {use: ramp, n: 6}\n"
                  "  mapped: {map: x, x: a.values}\n"
                  "  dropped: {use: remember, source: a.values}\n"
                  "  sink: {use: remember, source: retyped.values}\n");
    harness_write(test, "base/second.yaml", "version: 1\nextends: first.yaml\nparams: {n: 40}\n");
    const char *yaml = "version: 1\nextends: base/second.yaml\nparams: {start: null}\nnodes:\n"
                       "  added: {use: remember, source: b.values}\n"
                       "  a: {start: null}\n"
                       "  retyped: {use: blend, a: a.values}\n"
                       "  grouped: {nodes: {inner: {use: remember, source: a.values}}}\n"
                       "  mapped: {use: ramp, n: 1}\n"
                       "  dropped: null\n";
    assert_string_equal(order_of(test, yaml), "a b retyped grouped/inner sink added");
    gr_graph *graph = load(test, yaml);
    assert_true(value_at(graph, "a", "n", 0) == 40);
    assert_true(value_at(graph, "a", "start", 0) == 0);
    assert_true(value_at(graph, "b", "start", 0) == 30);
    gr_graph_free(graph);
}

static void a_graph_can_extend_the_shipped_one_of_its_own_name(void **state)
{
    harness *test = *state;
    harness_write(test, "train.yaml", "version: 1\nextends: train.yaml\nparams: {steps: 7}\n");
    test->load.path = path_join(test->folder, "train.yaml");
    gr_graph *graph = load(test, NULL);
    assert_int_equal(graph->steps, 7);
    gr_graph_free(graph);
}

static void when_picks_steps(void **state)
{
    harness *test = *state;
    const char *cases[][2] = {{"step > 6", ".......xxx"},
                              {"{every: 4}", "x...x...x."},
                              {"{every: 1%}", "xxxxxxxxxx"},
                              {"{from: 20%, until: 5}", "..xxx....."},
                              {"{every: 3, from: 1}", "...x..x..x"},
                              {"{at: 2}", "..x......."},
                              {"{at: [0, 50%, steps - 1]}", "x....x...x"},
                              {"{every: 2, if: step != 4, until: $nothing}", "x.x...x.x."},
                              {"$schedule", "x....x...."}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        gr_graph *graph =
            load(test, harness_format(test,
                                      "version: 1\n"
                                      "params: {steps: 10, nothing: null, schedule: {every: 5}}\n"
                                      "nodes:\n  n: {use: note, name: n, value: 0, when: %s}\n",
                                      cases[i][0]));
        char active[11] = "";
        for (uint32_t step = 0; step < 10; step++)
            active[step] = gr_expr_evaluate(op_named(graph, "n")->timing.when,
                                            (gr_clock){step, 10, 0}, NULL) != 0
                               ? 'x'
                               : '.';
        assert_string_equal(active, cases[i][1]);
        gr_graph_free(graph);
    }
}

static void phases_run_in_order_and_groups_pass_on_their_timing(void **state)
{
    const char *yaml = "version: 1\nparams: {steps: 4}\nnodes:\n"
                       "  last: {use: note, name: n, value: 0, when: final}\n"
                       "  group:\n"
                       "    when: {from: 2}\n"
                       "    repeat: 3\n"
                       "    nodes:\n"
                       "      inner: {use: note, name: n, value: 0, when: {until: 3}}\n"
                       "      first: {use: note, name: n, value: 0, when: setup}\n";
    assert_string_equal(order_of(*state, yaml), "group/first group/inner last");
    gr_graph *graph = load(*state, yaml);
    struct timing inner = op_named(graph, "group/inner")->timing;
    for (uint32_t step = 0; step < 4; step++) {
        gr_clock clock = {step, 4, 0};
        assert_int_equal(gr_expr_evaluate(inner.when, clock, NULL) != 0, step == 2);
        assert_int_equal(gr_loop_iterations(inner.loop, clock), step >= 2 ? 3 : 0);
    }
    assert_null(op_named(graph, "group/first")->timing.loop);
    assert_true(gr_expr_is_constant(op_named(graph, "group/first")->timing.when, 1));
    gr_graph_free(graph);
}

static const char MARKED_RAMP[] = "version: 1\n"
                                  "params: {n: required, mark: n + 1}\n"
                                  "nodes:\n"
                                  "  make: {use: ramp, n: $n}\n"
                                  "  mark: {use: bump, values: make.values, by: $mark}\n"
                                  "outputs: {values: make.values}\n";

static void composites_take_parameters_and_give_outputs(void **state)
{
    harness *test = *state;
    harness_write(test, "marked.yaml", MARKED_RAMP);
    gr_graph *graph =
        load(test, "version: 1\nparams: {n: 100}\nnodes:\n"
                   "  a: {use: marked, n: 3}\n"
                   "  b: {use: marked, n: a.n + n, mark: 9}\n"
                   "  both: {use: blend, a: a.values, b: b.values}\n" KEEP("both.values"));
    assert_true(value_at(graph, "a/mark", "by", 0) == 4);
    assert_true(value_at(graph, "b/make", "n", 0) == 103);
    assert_true(value_at(graph, "b/mark", "by", 0) == 9);
    assert_string_equal(binding_of(graph, "both", "b")->buffer->name, "b/make.values");
    gr_graph_free(graph);
}

static void a_port_means_the_buffer_as_its_node_leaves_it(void **state)
{
    harness *test = *state;
    harness_write(test, "marked.yaml", MARKED_RAMP);
    assert_string_equal(order_of(test, HEAD KEEP("a.values") "  a: {use: marked, n: 3}\n"),
                        "a/make a/mark keep");
    const char *nodes = "  a: {use: ramp, n: 1}\n  up: {use: bump, values: a.values}\n";
    assert_string_equal(order_of(test, harness_format(test, HEAD KEEP("up.values") "%s", nodes)),
                        "a up keep");
    assert_string_equal(order_of(test, harness_format(test, HEAD KEEP("a.values") "%s", nodes)),
                        "a keep up");
    assert_string_equal(
        order_of(test,
                 harness_format(test, HEAD "  n: {use: note, name: n, value: up.values + 1}\n%s",
                                nodes)),
        "a up n");
}

static void state_changes_in_file_order_unless_told_otherwise(void **state)
{
    harness *test = *state;
    const char *cases[][3] = {{"", "", "a keep one two"},
                              {", after: two", "", "a keep two one"},
                              {"", ", before: [keep, one]", "two a keep one"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *order = order_of(
            test,
            harness_format(test,
                           HEAD KEEP("a.values") "  a: {use: ramp, n: 1}\n"
                                                 "  one: {use: bump, values: keep.values%s}\n"
                                                 "  two: {use: bump, values: keep.values%s}\n",
                           cases[i][0], cases[i][1]));
        assert_string_equal(order, cases[i][2]);
    }
}

static void a_change_in_a_later_phase_does_not_hold_up_a_reader(void **state)
{
    assert_string_equal(
        order_of(*state,
                 HEAD "  a: {use: ramp, n: 1}\n"
                      "  up: {use: bump, values: a.values, when: final}\n" KEEP("a.values")),
        "a keep up");
}

static void whatever_feeds_a_gradient_comes_before_updates(void **state)
{
    assert_string_equal(
        order_of(*state,
                 HEAD "  t: {use: table, rows: 4}\n"
                      "  model: {use: columns, table: t, when: setup}\n"
                      "  decay: {use: bump, values: model.copied}\n"
                      "  learn: {use: spread, source: model.copied.grad, values: model.copied}\n"
                      "  seen: {use: blend, a: model.copied}\n"
                      "  loss: {use: scatter, source: seen.values, values: model.copied.grad}\n"),
        "model seen loss decay learn");
}

static void an_optional_name_may_be_missing(void **state)
{
    harness *test = *state;
    static const char graph[] =
        HEAD "  a: {use: ramp, n: 5}\n"
             "  off: {use: ramp, n: 5, when: false}\n"
             "  group: {nodes: {off: {use: ramp, n: 5, when: false}}}\n"
             "  b: {use: ramp, n: 1, start: optional(%s)}\n" KEEP("b.values");
    const char *names[] = {"a.n", "a.nothing", "a.n.more", "nobody.n", "off.n", "group.off.n"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        gr_graph *loaded = load(test, harness_format(test, graph, names[i]));
        assert_true(binding_of(loaded, "b", "start")->values[0]->constant == (i ? 0 : 5));
        gr_graph_free(loaded);
    }
    gr_graph *asked =
        load(test, "version: 1\nparams: {found: optional(b.n), missing: optional(a.n)}\nnodes:\n"
                   "  b: {use: ramp, n: 2, start: 'either(found, 0) + either(missing, 10) + "
                   "given(missing)'}\n" KEEP("b.values"));
    assert_true(binding_of(asked, "b", "start")->values[0]->constant == 12);
    gr_graph_free(asked);
    test->quiet = true;
    const char *wrong[][2] = {{"b.start", "cycle"}, {"1 + 2", "expression"}, {"", "expression"}};
    for (size_t i = 0; i < COUNT_OF(wrong); i++) {
        assert_int_equal(harness_run(test, harness_format(test, graph, wrong[i][0])), GR_BAD_INPUT);
        assert_non_null(harness_find_message(test, wrong[i][1]));
    }
}

static void the_first_full_adder_needs_no_clear(void **state)
{
    harness *test = *state;
    const char *cases[][2] = {{"spread", "true"}, {"spread", "step > 0"}, {"scatter", "true"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        gr_graph *graph = load(
            test,
            harness_format(test,
                           "version: 1\nparams: {steps: 3}\nnodes:\n  a: {use: ramp, n: 4}\n"
                           "  one: {use: %s, source: a.values, values: a.values.grad, when: %s}\n"
                           "  two: {use: spread, source: a.values, values: a.values.grad}\n" KEEP(
                               "a.values.grad"),
                           cases[i][0], cases[i][1]));
        assert_int_equal(find_op(graph, "clear a.values.grad") == NULL, i == 0);
        assert_int_equal(binding_of(graph, "one", "values")->overwrite, i == 0);
        assert_false(binding_of(graph, "two", "values")->overwrite);
        gr_graph_free(graph);
    }
}

static void dead_nodes_and_unused_optional_ports_vanish(void **state)
{
    const char *yaml =
        HEAD "  a: {use: ramp, n: 4}\n"
             "  unread: {use: blend, a: a.values}\n"
             "  measured: {use: ramp, n: 6}\n"
             "  off: {use: ramp, n: 4, when: false}\n"
             "  b: {use: ramp, n: len(measured.values)}\n"
             "  plain: {use: blend, a: b.values, b: off.values}\n"
             "  gradient: {use: blend, a: plain.values, b: b.values.grad}\n"
             "  full: {use: blend, a: gradient.values, b: b.values}\n" KEEP("full.doubled");
    assert_string_equal(order_of(*state, yaml), "b plain gradient full keep");
    gr_graph *graph = load(*state, yaml);
    assert_null(binding_of(graph, "plain", "b")->buffer);
    assert_null(binding_of(graph, "plain", "doubled")->buffer);
    assert_null(binding_of(graph, "gradient", "b")->buffer);
    assert_non_null(binding_of(graph, "full", "b")->buffer);
    assert_int_equal(graph->buffers.count, 6);
    gr_graph_free(graph);
}

static void a_variant_can_be_pinned(void **state)
{
    harness *test = *state;
    const char *yaml = HEAD "  a: {variants: {one: ramp, two: ramp}, n: 4}\n" KEEP("a.values");
    assert_string_equal(order_of(test, yaml), "a: one a: two keep");
    harness_override(test, "a.variant=two");
    assert_string_equal(order_of(test, yaml), "a: two keep");
}

static void nodes_are_found_beside_the_graph_then_on_the_path_then_in_the_library(void **state)
{
    harness *test = *state;
    const char *yaml = HEAD "  a: {use: ramp, n: 4}\n  s: {use: scan, values: a.values}\n"
                            "  n: {use: note, name: n, value: s.total}\n";
    test->load.library.search_path = harness_format(
        test, "%s/one::%s/two:tests/support/engine/kernels", test->folder, test->folder);
    assert_non_null(strstr(order_of(test, yaml), "s/blocks"));
    const char *places[] = {"two/scan.yaml", "one/scan.yaml", "scan.yaml"};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        harness_write(test, places[i],
                      harness_format(test,
                                     "version: 1\nparams: {values: required}\nnodes: {}\n"
                                     "outputs: {total: %zu}\n",
                                     i));
        gr_graph *graph = load(test, yaml);
        assert_true(value_at(graph, "n", "value", 0) == (double)i);
        gr_graph_free(graph);
    }
}

static void a_copy_beside_the_graph_counts_only_where_that_graph_names_it(void **state)
{
    harness *test = *state;
    harness_write(test, "colour.yaml",
                  "version: 1\nparams: {value: null, otherwise: null}\nnodes: {}\n"
                  "require: {1 < 0: the copy is in use}\n");
    gr_graph_free(load(test, "version: 1\nextends: train.yaml\nnodes: {behind: {value: white}}\n"));
    test->quiet = true;
    assert_int_equal(
        harness_run(test, "version: 1\nextends: train.yaml\nnodes: {behind: {use: colour}}\n"),
        GR_BAD_INPUT);
    assert_says(harness_message(test, 0)->text, "the copy is in use");
}

static uint32_t element_size(harness *test, const char *yaml)
{
    gr_graph *graph = load(test, yaml);
    uint32_t size = binding_of(graph, "own", "items")->buffer->type.size;
    gr_graph_free(graph);
    return size;
}

static void inline_slang_is_cached_until_a_module_behind_it_changes(void **state)
{
    harness *test = *state;
    const char *yaml = HEAD "  own:\n"
                            "    n: 3\n"
                            "    slang: |\n"
                            "      import item_type;\n"
                            "      uniform uint n;\n"
                            "      [Shape(\"n\")] uniform Update<Item> items;\n"
                            "      [Threads(\"n\")] [numthreads(1, 1, 1)]\n"
                            "      void main() { items[threadIndex()] = items[0]; }\n";
    test->load.library.cache = path_join(test->folder, "cache");
    harness_write(test, "item-type.slang",
                  "import parts.word;\nstruct Item { Word first; Word second; }\n");
    harness_write(test, "parts/word.slang", "typealias Word = uint;\n");
    assert_int_equal(element_size(test, yaml), 8);

    test->load.library.compiler = "no-such-compiler";
    assert_int_equal(element_size(test, yaml), 8);
    harness_write(test, "parts/word.slang", "typealias Word = uint3;\n");
    test->quiet = true;
    gr_graph *graph = NULL;
    assert_int_equal(harness_load(test, yaml, &graph), GR_BAD_INPUT);
    assert_non_null(harness_find_message(test, "no-compiler"));

    test->load.library.compiler = NULL;
    assert_int_equal(element_size(test, yaml), 24);
}

static void shipped_nodes_need_no_compiler(void **state)
{
    harness *test = *state;
    gr_library *library = &test->load.library;
    library->compiler = "no-such-compiler";
    library->cache = path_join(test->folder, "empty");
    library->search_path = NULL;
    test->load.path = "train.yaml";
    harness_override(test, "antialiased=true");
    gr_graph_free(load(test, NULL));
    FILE *listing = fopen(path_join(test->folder, "nodes.txt"), "w");
    assert_non_null(listing);
    assert_int_equal(gr_library_print_nodes(library, NULL, listing), GR_OK);
    assert_int_equal(fclose(listing), 0);
    assert_int_equal(harness_message_count(test), 0);
}

static void the_resolved_text_loads_again_to_the_same_graph(void **state)
{
    harness *test = *state;
    harness_override(test, "steps=77");
    harness_override(test, "out=%s/a $b: #c", test->folder);
    harness_override(test, "densify.every=min(3, 5)");
    gr_graph *first = load(test, "version: 1\nextends: train.yaml\nnodes:\n"
                                 "  empty: &told {use: note, name: '', value: 1}\n"
                                 "  copy: *told\n"
                                 "  word: {use: note, name: 'null', value: loss.value}\n"
                                 "  lines: {use: note, name: \"a\\n b \", value: 2}\n");
    assert_null(strstr(first->text, "extends"));
    harness *other = engine_harness();
    gr_graph *second = load(other, first->text);
    assert_string_equal(second->text, first->text);
    assert_string_equal(plan_of(other, second), plan_of(test, first));
    assert_int_equal(second->steps, 77);
    assert_string_equal(binding_of(second, "word", "name")->text, "null");
    assert_string_equal(binding_of(second, "lines", "name")->text, "a\n b ");
    gr_graph_free(first);
    gr_graph_free(second);
    harness_free(other);
}

static void files_from_other_editors_mean_the_same(void **state)
{
    const char *texts[] = {
        "\xEF\xBB\xBFversion: 1\r\nnodes:\r\n  n: {use: note, name: n, value: 5}  \r\n\r\n",
        "%YAML 1.1\n---\nversion: '1'\nnodes:\n    n:\n        use: note\n        name: n\n"
        "        value: \"5\"\n...\n",
        "{\"version\": 1, \"nodes\": {\"n\": {\"use\": \"note\", \"name\": \"n\", \"value\": "
        "5.0}}}"};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        gr_graph *graph = load(*state, texts[i]);
        assert_true(value_at(graph, "n", "value", 0) == 5);
        gr_graph_free(graph);
    }
}

/* Checking may not walk through every iteration of every step where it need not. */
static void the_longest_run_loads(void **state)
{
    gr_graph *graph = load(*state, "version: 1\nparams: {steps: 10_000_000}\nnodes:\n"
                                   "  loop:\n    repeat: 1_000_000\n    nodes:\n"
                                   "      a: {use: ramp, n: 4, start: step + iteration}\n"
                                   "      keep: {use: remember, source: a.values}\n");
    assert_int_equal(graph->steps, 10000000);
    gr_graph_free(graph);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ENGINE_TEST(expressions_have_the_usual_values),
        ENGINE_TEST(bounds_hold_every_value),
        ENGINE_TEST(overrides_set_parameters_and_settings),
        ENGINE_TEST(overrides_add_and_remove_nodes),
        ENGINE_TEST(overrides_reach_into_groups),
        ENGINE_TEST(extends_merges_removes_and_replaces),
        ENGINE_TEST(a_graph_can_extend_the_shipped_one_of_its_own_name),
        ENGINE_TEST(when_picks_steps),
        ENGINE_TEST(phases_run_in_order_and_groups_pass_on_their_timing),
        ENGINE_TEST(composites_take_parameters_and_give_outputs),
        ENGINE_TEST(a_port_means_the_buffer_as_its_node_leaves_it),
        ENGINE_TEST(state_changes_in_file_order_unless_told_otherwise),
        ENGINE_TEST(a_change_in_a_later_phase_does_not_hold_up_a_reader),
        ENGINE_TEST(whatever_feeds_a_gradient_comes_before_updates),
        ENGINE_TEST(an_optional_name_may_be_missing),
        ENGINE_TEST(the_first_full_adder_needs_no_clear),
        ENGINE_TEST(dead_nodes_and_unused_optional_ports_vanish),
        ENGINE_TEST(a_variant_can_be_pinned),
        ENGINE_TEST(a_copy_beside_the_graph_counts_only_where_that_graph_names_it),
        ENGINE_TEST(nodes_are_found_beside_the_graph_then_on_the_path_then_in_the_library),
        ENGINE_TEST(inline_slang_is_cached_until_a_module_behind_it_changes),
        ENGINE_TEST(shipped_nodes_need_no_compiler),
        ENGINE_TEST(the_resolved_text_loads_again_to_the_same_graph),
        ENGINE_TEST(files_from_other_editors_mean_the_same),
        ENGINE_TEST(the_longest_run_loads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
