/* Each example, copied elsewhere, against the plain graph on the sample scene. */
#include "example.h"

static void absolute_gradients_find_more_to_split(void **state)
{
    harness *test = *state;
    const char *once = "  densify: {every: 20, from: 20, until: 21, threshold: 8e-4}\n";
    harness_override(test, "steps=21");
    train(test, "train.yaml", once);
    double plain = splats_after(test, 20) - SAMPLE_POINTS;
    train(test, copy_example(test, "absgrad"), once);
    double absolute = splats_after(test, 20) - SAMPLE_POINTS;
    print_message("new splats: %.0f plain, %.0f by absolute gradients\n", plain, absolute);
    assert_true(plain > 0 && absolute > 1.2 * plain);
}

static void a_budget_is_followed_exactly(void **state)
{
    harness *test = *state;
    const double cap = 6000;
    harness_override(test, "steps=40");
    harness_override(test, "max_splats=%.0f", cap);
    train(test, copy_example(test, "budget"), "");
    for (size_t step = 2; step <= 20; step += 2) {
        double left = 1 - (double)step / 20;
        assert_int_equal(splats_after(test, step),
                         round(cap - (cap - SAMPLE_POINTS) * left * left));
    }
    assert_int_equal(splats_after(test, 39), cap);
}

typedef struct outcome {
    double splats, psnr, error;
} outcome;

static outcome outcome_of(const harness *test, const char *name)
{
    outcome run = {harness_noted(test, "splats"), test_psnr(test), late_error(test)};
    print_message("%s: %.0f splats, L1 %.4f, %.2f dB\n", name, run.splats, run.error, run.psnr);
    return run;
}

#define NOTE_L1 "  error: {use: note, name: error, value: loss.l1}\n"
#define DENSIFY_TWICE "  densify: {every: 10}\n"

/* Sets up a short run, and returns what the plain graph makes of it. That is trained only once. */
static outcome plain_growth(harness *test)
{
    static outcome plain;
    harness_override(test, "steps=50");
    if (plain.splats == 0) {
        train(test, "train.yaml", DENSIFY_TWICE NOTE_L1);
        plain = outcome_of(test, "plain");
    }
    return plain;
}

static void pruning_by_importance_keeps_the_picture(void **state)
{
    harness *test = *state;
    outcome plain = plain_growth(test);
    /* Late, because the weights of so young a model are still much alike. */
    harness_override(test, "prune_at=90%%");
    train(test, copy_example(test, "importance-prune"), DENSIFY_TWICE NOTE_L1);
    outcome pruned = outcome_of(test, "pruned");
    /* The 1% of the weight that goes must be that of the lightest splats, so of many more. */
    assert_true(pruned.splats < 0.95 * plain.splats);
    assert_true(pruned.psnr > plain.psnr - 0.3);
}

static void error_gating_needs_fewer_splats(void **state)
{
    harness *test = *state;
    outcome plain = plain_growth(test);
    harness_override(test, "every=10");
    harness_override(test, "survey_views=3");
    /* The plain graph's rate, so that only the strategies differ. */
    harness_override(test, "fused-adam.lr.opacity=0.05");
    train(test, copy_example(test, "error-gated"), NOTE_L1);
    outcome gated = outcome_of(test, "gated");
    double grown = splats_after(test, 20);
    print_message("before its late pruning: %.0f splats\n", grown);
    assert_true(grown > SAMPLE_POINTS && grown < 0.8 * plain.splats);
    assert_true(gated.splats < 0.7 * plain.splats);
    assert_true(gated.psnr > plain.psnr - 0.3);
}

/* Darkens the photos of even views and brightens the odd, by as much. */
static const char FLICKER[] =
    "  flicker: {map: \"Rgba8(dot(uint4(saturate(float4(gain * photo.rgb, 1)) * 255 + 0.5), "
    "uint4(1, 1 << 8, 1 << 16, 1 << 24)))\",\n"
    "            import: capture, photo: scene.image, gain: \"0.7 + 0.6 * mod(scene.index, 2)\"}\n"
    "  loss: {target: flicker.result}\n"
    "  densify: null\n"
    "  error: {use: note, name: error, value: loss.l1}\n";

static void exposure_is_learned_without_shifting_colours(void **state)
{
    harness *test = *state;
    harness_override(test, "steps=%d", 2 * STEPS);
    train(test, "train.yaml", FLICKER);
    double plain_error = late_error(test);
    double plain_psnr = test_psnr(test);
    train(
        test, copy_example(test, "exposure"),
        harness_format(
            test,
            "%s  keep: {use: capture, name: transforms, input: exposure.transforms, when: final}\n",
            FLICKER));
    print_message("plain: L1 %.4f, %.2f dB; with exposure: L1 %.4f, %.2f dB\n", plain_error,
                  plain_psnr, late_error(test), test_psnr(test));
    assert_true(late_error(test) < 0.8 * plain_error);
    /* The test views do not flicker, so they show whether the splats' own colours have moved. */
    assert_true(test_psnr(test) > plain_psnr);

    const gr_array *transforms = harness_captured(test, "transforms");
    const float *entries = transforms->data;
    for (size_t view = 0; view < transforms->shape[0]; view++) {
        double change_to_white = 0;
        for (size_t entry = 0; entry < 12; entry++)
            change_to_white += entries[12 * view + entry];
        assert_true(view % 2 ? change_to_white > 0 : change_to_white < 0);
    }
}

static void the_plug_in_logs_the_median(void **state)
{
    harness *test = *state;
    test->load.library.search_path = PLUGIN_FOLDER;
    harness_override(test, "steps=1");
    /* Without a rate, every opacity stays where it started. */
    train(test, copy_example(test, "host-node"),
          "  splats: {opacity: 0.25}\n  fused-adam: {lr: {opacity: 0}}\n");
    bool logged = false;
    for (size_t i = 0; i < harness_message_count(test); i++)
        logged |= strcmp(harness_message(test, i)->text,
                         "step 0: median opacity 0.2500 of 4000 splats") == 0;
    assert_true(logged);
}

static void depth_supervision_lowers_the_depth_error(void **state)
{
    harness *test = *state;
    const char *measure = "  gap: {map: \"abs(a - b)\", a: raster-fwd.depth, b: scene.depth}\n"
                          "  mean: {use: reduce, values: gap.result}\n"
                          "  error: {use: note, name: error, value: mean.mean}\n";
    harness_override(test, "steps=60");
    harness_override(test, "max_splats=2000");
    /* So short a run would leave a decaying weight no time to act. */
    harness_override(test, "depth-loss.weight=1");
    train(test, "depth.yaml", measure);
    double supervised = late_error(test);
    harness_override(test, "depth-loss.weight=0");
    train(test, "depth.yaml", measure);
    print_message("depth error: %.4f without its loss, %.4f with\n", late_error(test), supervised);
    assert_true(supervised < 0.8 * late_error(test));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        EXAMPLE_TEST(absolute_gradients_find_more_to_split),
        EXAMPLE_TEST(a_budget_is_followed_exactly),
        EXAMPLE_TEST(pruning_by_importance_keeps_the_picture),
        EXAMPLE_TEST(error_gating_needs_fewer_splats),
        EXAMPLE_TEST(exposure_is_learned_without_shifting_colours),
        EXAMPLE_TEST(the_plug_in_logs_the_median),
        EXAMPLE_TEST(depth_supervision_lowers_the_depth_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
