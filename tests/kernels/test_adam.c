/* fused-adam, against finite differences of the projection's twin and a plain Adam; and
 * project-bwd against fused-adam. */
#include "random_splats.h"

static const double GRADIENT_TOLERANCE = 2e-4;
enum { COUNT = 301, COLOUR = FOOTPRINT_FIELDS, EVERYTHING };

typedef struct adam_settings {
    double beta1, beta2, epsilon;
    double means, scales, rotations, opacity, sh0, sh; /* rates */
} adam_settings;

static const adam_settings DEFAULTS = {0.9, 0.999, 1e-15, 1e-3, 5e-3, 1e-3, 5e-2, 2.5e-3, 1.25e-4};

/* The steps to one update of the means, scales, rotations, opacity, sh0 and sh. */
typedef struct cadence {
    const char *yaml;
    size_t every[6];
} cadence;

static const cadence EVERY_STEP = {"", {1, 1, 1, 1, 1, 1}};

typedef struct adam_case {
    twin_view view; /* its degree is that of the first step, and rises by one in each */
    const adam_settings *settings;
    const cadence *cadence;
    double weight_decay;
    splat_row *splats;
    footprint *at_footprints;
    double *at_colours;
} adam_case;

/* With gradients at one field of the footprints, at the COLOUR, or at EVERYTHING. */
static adam_case make_case(int sh_degree, bool antialiased, size_t pulled)
{
    adam_case test = {{oblique_camera(), sh_degree, antialiased},
                      &DEFAULTS,
                      &EVERY_STEP,
                      .at_footprints = NEW_ARRAY(footprint, COUNT),
                      .at_colours = NEW_ARRAY(double, 3 * COUNT)};
    test.splats = random_splats(&test.view.camera, COUNT);
    for (size_t row = 0; row < COUNT; row++) {
        for (size_t field = 0; field <= DEPTH; field++)
            if (pulled == field || pulled == EVERYTHING)
                test.at_footprints[row].at[field] = random_between(-1e-4, 1e-4);
        for (size_t channel = 0; channel < 3 && pulled >= COLOUR; channel++)
            test.at_colours[3 * row + channel] = random_between(-1e-4, 1e-4);
    }
    return test;
}

static const char *settings_text(const adam_settings *adam)
{
    if (adam == &DEFAULTS)
        return TEXT("lr: {means: %g}", adam->means);
    return TEXT("adam: {beta1: %g, beta2: %g, epsilon: %g}, lr: {means: %g, scales: %g, rotations: "
                "%g, opacity: %g, sh0: %g, sh: %g}",
                adam->beta1, adam->beta2, adam->epsilon, adam->means, adam->scales, adam->rotations,
                adam->opacity, adam->sh0, adam->sh);
}

static void add_pulled_splats(const adam_case *test)
{
    add_splats(test->splats, COUNT);
    add_project(&test->view.camera, TEXT("sh_degree: 'min(%d + step, 3)', antialiased: %d",
                                         test->view.sh_degree, test->view.antialiased));
    add_pull(test->at_footprints, test->at_colours, COUNT, "1 - 0.375 * step");
}

static void add_case(const adam_case *test)
{
    add_pulled_splats(test);
    if (test->weight_decay > 0)
        add_node("decay: {use: weight-decay, splats: splats, weight: %g}", test->weight_decay);
    add_node("optimizer: {use: fused-adam, forward: project, %s, %s}",
             settings_text(test->settings), test->cadence->yaml);
    capture("project.footprints");
    capture_training_state();
}

static splat_row *twin_gradients(const adam_case *test, const splat_row *splats, size_t step)
{
    const footprint *seen = captured_footprints("project.footprints", step, COUNT);
    twin_view view = test->view;
    view.sh_degree = (int)fmin(view.sh_degree + (int)step, 3);
    splat_row *gradients = NEW_ARRAY(splat_row, COUNT);
    for (size_t row = 0; row < COUNT; row++) {
        splat_row *gradient = &gradients[row];
        if (seen[row].at[REACH] > 0)
            *gradient = twin_project_backward(&splats[row], &view, &test->at_footprints[row],
                                              test->at_colours + 3 * row);
        for (size_t k = 0; k < PARAMETERS; k++)
            gradient->at[k] = (1 - 0.375 * (double)step) * gradient->at[k] +
                              test->weight_decay * splats[row].at[k];
    }
    return gradients;
}

static void assert_rows_close(const char *what, const splat_row *actual, const splat_row *expected)
{
    for (const struct parameter_kind *kind = PARAMETER_KINDS; kind < PARAMETER_KINDS + KINDS;
         kind++)
        assert_all_close(name_in_case(TEXT("%s of %s", what, kind->column)),
                         get_column(actual, COUNT, kind), get_column(expected, COUNT, kind),
                         COUNT * kind->width, GRADIENT_TOLERANCE);
}

/* In the order of `cadence`. */
static size_t group_of(size_t parameter)
{
    const size_t ends[] = {LOG_SCALE, ROTATION, OPACITY_LOGIT, SH, SH + 3};
    size_t group = 0;
    while (group < COUNT_OF(ends) && parameter >= ends[group])
        group++;
    return group;
}

/* Which update of a parameter falls in that step, counted from 1; or 0 for none. */
static size_t update_in(const adam_case *test, size_t parameter, size_t step)
{
    size_t every = test->cadence->every[group_of(parameter)];
    return (step + 1) % every ? 0 : (step + 1) / every;
}

/* Second moments are compared by their roots, which are on the gradients' scale. */
static void check_moments(const adam_case *test, size_t step, splat_row *sums,
                          const training_state *before, const training_state *after)
{
    const adam_settings *adam = test->settings;
    const splat_row *gradients = twin_gradients(test, before->values, step);
    splat_row *first = NEW_ARRAY(splat_row, COUNT);
    splat_row *roots = NEW_ARRAY(splat_row, COUNT), *actual_roots = NEW_ARRAY(splat_row, COUNT);
    for (size_t row = 0; row < COUNT; row++)
        for (size_t k = 0; k < PARAMETERS; k++) {
            bool due = update_in(test, k, step) > 0;
            double gradient = sums[row].at[k] + gradients[row].at[k];
            double beta1 = due ? adam->beta1 : 1, beta2 = due ? adam->beta2 : 1;
            sums[row].at[k] = due ? 0 : gradient;
            first[row].at[k] = beta1 * before->first_moments[row].at[k] + (1 - beta1) * gradient;
            roots[row].at[k] =
                sqrt(beta2 * before->second_moments[row].at[k] + (1 - beta2) * gradient * gradient);
            actual_roots[row].at[k] = sqrt(after->second_moments[row].at[k]);
        }
    assert_rows_close("first moments", after->first_moments, first);
    assert_rows_close("second moments", actual_roots, roots);
}

static double rate_of(const adam_settings *adam, size_t parameter)
{
    const double rates[] = {adam->means,   adam->scales, adam->rotations,
                            adam->opacity, adam->sh0,    adam->sh};
    return rates[group_of(parameter)];
}

/* From the kernel's own moments, as Adam would blow up the rounding of a gradient near zero. */
static void check_values(const adam_case *test, size_t step, const training_state *before,
                         const training_state *after)
{
    const adam_settings *adam = test->settings;
    for (size_t row = 0; row < COUNT; row++)
        for (size_t k = 0; k < PARAMETERS; k++) {
            double update = (double)update_in(test, k, step);
            double first = after->first_moments[row].at[k] / (1 - pow(adam->beta1, update));
            double second = after->second_moments[row].at[k] / (1 - pow(adam->beta2, update));
            double change =
                update > 0 ? rate_of(adam, k) * first / (sqrt(second) + adam->epsilon) : 0;
            double expected = before->values[row].at[k] - change, actual = after->values[row].at[k];
            require(fabs(actual - expected) <= 1e-4 * fabs(change) + 0x1p-23 * fabs(expected),
                    "step %zu: parameter %zu of row %zu is %.9g, not %.9g", step, k, row, actual,
                    expected);
        }
}

static void add_cases(const adam_case *tests, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        select_case(i);
        add_case(&tests[i]);
    }
}

static void run_and_check(const adam_case *tests, size_t count, uint32_t steps)
{
    run_steps(steps);
    for (size_t i = 0; i < count; i++) {
        select_case(i);
        training_state before = {COUNT, tests[i].splats, NEW_ARRAY(splat_row, COUNT),
                                 NEW_ARRAY(splat_row, COUNT)};
        splat_row *sums = NEW_ARRAY(splat_row, COUNT);
        for (size_t step = 0; step < steps; step++) {
            training_state after = captured_training_state(step);
            check_moments(&tests[i], step, sums, &before, &after);
            check_values(&tests[i], step, &before, &after);
            before = after;
        }
    }
}

static void check_cases(const adam_case *tests, size_t count, uint32_t steps)
{
    add_cases(tests, count);
    run_and_check(tests, count, steps);
}

/* How many rows of the selected case are visible in one step and not in a later one. */
static size_t rows_lost_from_sight(size_t from, size_t to)
{
    const footprint *earlier = captured_footprints("project.footprints", from, COUNT);
    const footprint *later = captured_footprints("project.footprints", to, COUNT);
    size_t lost = 0;
    for (size_t row = 0; row < COUNT; row++)
        lost += earlier[row].at[REACH] > 0 && later[row].at[REACH] == 0;
    return lost;
}

/* One at a time, so that no path through the projection hides behind a stronger one. */
static void carries_back_each_field_of_a_footprint(void **state)
{
    (void)state;
    adam_case tests[2 * (DEPTH + 1)];
    for (size_t i = 0; i < COUNT_OF(tests); i++)
        tests[i] = make_case(0, i % 2, i / 2);
    check_cases(tests, COUNT_OF(tests), 1);
}

static void carries_back_the_colour_at_every_degree(void **state)
{
    (void)state;
    adam_case tests[4];
    for (int degree = 0; degree < 4; degree++)
        tests[degree] = make_case(degree, false, COLOUR);
    check_cases(tests, COUNT_OF(tests), 1);
}

static void takes_several_steps_with_the_default_settings(void **state)
{
    (void)state;
    adam_case test = make_case(0, false, EVERYTHING);
    check_cases(&test, 1, 6);
}

static void momentum_carries_rows_that_leave_the_view(void **state)
{
    (void)state;
    adam_case test = make_case(2, true, EVERYTHING);
    test.settings = &(adam_settings){0.7, 0.95, 1e-6, 0.08, 0.02, 0.03, 0.4, 0.05, 0.06};
    check_cases(&test, 1, 4);
    assert_true(rows_lost_from_sight(0, 3) >= 5);
}

/* At degree 0, so that the regulariser alone moves the higher coefficients too. */
static void a_regulariser_reaches_unseen_rows(void **state)
{
    (void)state;
    adam_case test = make_case(0, false, EVERYTHING);
    test.weight_decay = 1e-4;
    place_splat(&test.splats[COUNT - 1], &test.view.camera, 0.5, 0.5, -3);
    check_cases(&test, 1, 2);
    const splat_row *behind = &captured_training_state(0).values[COUNT - 1];
    for (size_t k = 0; k < PARAMETERS; k++)
        assert_true(behind->at[k] != test.splats[COUNT - 1].at[k]);
}

/* After the first step of a batch, the sums of fused-adam are its gradients. They share this graph
 * with project-bwd, since fused-adam takes long to compile. */
static void sums_gradients_between_updates_as_project_bwd_gives_them(void **state)
{
    (void)state;
    static const char *const sums[KINDS] = {"mean_sums", "scale_sums", "rotation_sums",
                                            "opacity_sums", "sh_sums"};
    const cadence cadences[] = {
        {"batch: 2", {2, 2, 2, 2, 2, 2}},
        {"batch: 2, every: {scales: 3, rotations: 4, opacity: 5, sh0: 1, sh: 3}",
         {2, 3, 4, 5, 1, 3}},
        {"batch: 3, every: {means: 6, sh: 2}", {6, 3, 3, 3, 3, 2}}};
    const adam_settings settings = {0.7, 0.95, 1e-6, 0.01, 0.02, 0.03, 0.04, 0.05, 0.06};
    enum { CASES = COUNT_OF(cadences) };
    adam_case tests[CASES];
    for (size_t i = 0; i < CASES; i++) {
        tests[i] = make_case(i < 2 ? 3 : 0, false, EVERYTHING);
        tests[i].settings = &settings;
        tests[i].cadence = &cadences[i];
    }
    add_cases(tests, CASES);
    select_case(CASES);
    add_pulled_splats(&tests[0]);
    add_node("backward: {use: project-bwd, forward: project}");
    for (size_t kind = 0; kind < KINDS; kind++) {
        capture(TEXT("splats.%s.grad", PARAMETER_KINDS[kind].column));
        capture(TEXT("case0.optimizer.%s", sums[kind]));
    }
    run_and_check(tests, CASES, 6);

    select_case(CASES);
    for (size_t kind = 0; kind < KINDS; kind++) {
        const char *gradient = TEXT("splats.%s.grad", PARAMETER_KINDS[kind].column);
        size_t count = COUNT * PARAMETER_KINDS[kind].width;
        assert_all_close(gradient, captured_floats(gradient, count),
                         captured_floats(TEXT("case0.optimizer.%s", sums[kind]), count), count,
                         GRADIENT_TOLERANCE);
    }
}

/* Only the harmonics learn, so that every case sees the same gradients. */
static void add_colour_case(size_t index, const adam_case *test, const char *pull,
                            const char *settings)
{
    select_case(index);
    add_splats(test->splats, COUNT);
    add_project(&test->view.camera, "sh_degree: 3");
    add_pull(test->at_footprints, test->at_colours, COUNT, pull);
    add_node("optimizer: {use: fused-adam, forward: project, %s, lr: {means: 0, scales: 0, "
             "rotations: 0, opacity: 0, sh0: 1e-5, sh: 1e-4}}",
             settings);
    capture("splats.sh");
}

enum { SH_FLOATS = 48 * COUNT };

static double *colour_change(size_t index, size_t from, size_t to)
{
    select_case(index);
    const float *before = captured_at("splats.sh", from, SH_FLOATS);
    double *change = widen(captured_at("splats.sh", to, SH_FLOATS), SH_FLOATS);
    for (size_t i = 0; i < SH_FLOATS; i++)
        change[i] -= before[i];
    return change;
}

static void lazy_rows_wait_and_then_catch_up(void **state)
{
    (void)state;
    adam_case test = make_case(3, false, COLOUR);
    const char *pause = "step < 40 or step > 44";
    add_colour_case(0, &test, pause, "adam: {beta1: 0.6, beta2: 0.7}");
    add_colour_case(1, &test, pause, "adam: {beta1: 0.6, beta2: 0.7}, lazy: true");
    run_steps(48);
    const double *eager = colour_change(0, 39, 44), *lazy = colour_change(1, 39, 44);
    size_t waited = 0;
    for (size_t i = 0; i < SH_FLOATS; i++) {
        assert_true(lazy[i] == (i % 48 < 4 ? eager[i] : 0));
        waited += lazy[i] != eager[i];
    }
    assert_true(waited > SH_FLOATS / 4);
    assert_all_close("the change", colour_change(1, 39, 47), colour_change(0, 39, 47), SH_FLOATS,
                     GRADIENT_TOLERANCE);
}

/* Rounding to nearest would leave the second moments a fifth too large after the pause. */
static void small_moments_follow_full_ones_without_bias(void **state)
{
    (void)state;
    enum { STEPS = 200 };
    adam_case test = make_case(3, false, COLOUR);
    add_colour_case(0, &test, "step < 20", "small_moments: false");
    capture("optimizer.sh_second_moments");
    add_colour_case(1, &test, "step < 20", "small_moments: true");
    capture("optimizer.sh_moments");
    run_steps(STEPS);
    select_case(1);
    const uint32_t *packed = captured_at("optimizer.sh_moments", STEPS - 1, SH_FLOATS);
    select_case(0);
    const float *full = captured_at("optimizer.sh_second_moments", STEPS - 1, SH_FLOATS);
    double ratios = 0, count = 0;
    for (size_t i = 0; i < SH_FLOATS; i++) {
        uint32_t bits = packed[i] << 16;
        float small = 0;
        memcpy(&small, &bits, sizeof small);
        ratios += full[i] > 0 ? small / full[i] : 0;
        count += full[i] > 0;
    }
    require(fabs(ratios / count - 1) < 0.005, "the second moments are %g times too large",
            ratios / count);
    assert_all_close("the change", colour_change(1, 0, STEPS - 1), colour_change(0, 0, STEPS - 1),
                     SH_FLOATS, 0.03);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GRAPH_TEST(carries_back_each_field_of_a_footprint),
        GRAPH_TEST(carries_back_the_colour_at_every_degree),
        GRAPH_TEST(takes_several_steps_with_the_default_settings),
        GRAPH_TEST(momentum_carries_rows_that_leave_the_view),
        GRAPH_TEST(a_regulariser_reaches_unseen_rows),
        GRAPH_TEST(lazy_rows_wait_and_then_catch_up),
        GRAPH_TEST(small_moments_follow_full_ones_without_bias),
        GRAPH_TEST(sums_gradients_between_updates_as_project_bwd_gives_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
