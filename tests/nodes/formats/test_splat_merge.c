/* Levels of detail by merging neighbours. */
#include "formats/splats/splat_merge.h"
#include "formats/splats/splat_numbers.h"
#include "formats/splats/splat_transform.h"
#include "support/nodes/checks.h"

static void add_ball(splat_set *splats, double x, double y, double size, double opacity, float red)
{
    float log_size = (float)log(size);
    splat_values splat = {{(float)x, (float)y, 0},
                          {log_size, log_size, log_size},
                          {1, 0, 0, 0},
                          logit_of_opacity(opacity),
                          {red}};
    assert_true(splat_set_add(splats, &splat));
}

static void two_become_one_with_their_mean_and_spread(void **state)
{
    (void)state;
    splat_set splats = {0};
    assert_succeeds(splat_set_reserve(&splats, 3, &report));
    add_ball(&splats, 0, 0, 1, 0.6, 1);
    add_ball(&splats, 90, 0, 1, 0.5, 7);
    add_ball(&splats, 2.4, 3.2, 1, 0.2, 5);
    splat_values far = splat_set_get(&splats, 1);
    assert_succeeds(splat_set_merge_half(&splats, &report));
    assert_int_equal(splats.count, 2);

    /* They lie 4 apart and weigh 3 to 1, so the variance along that line is 1 + 16 * 3 / 16. */
    size_t row = splats.means[0] > 50;
    splat_values merged = splat_set_get(&splats, row), other = splat_set_get(&splats, !row);
    assert_memory_equal(&other, &far, sizeof far);
    assert_near(merged.mean[0], 0.6, 1e-6);
    assert_near(merged.mean[1], 0.8, 1e-6);
    assert_near(merged.sh[0], 2, 1e-6);
    assert_near(merged.opacity_logit, logit_of_opacity(0.8 / 2), 1e-5);
    double unit[4], axes[3][3];
    unit_rotation(merged.rotation, unit);
    rotation_axes(unit, axes);
    for (size_t axis = 0; axis < 3; axis++) {
        double along = fabs(0.6 * axes[axis][0] + 0.8 * axes[axis][1]);
        assert_near(along, round(along), 1e-5);
        assert_near(exp((double)merged.log_scale[axis]), 1 + round(along), 1e-5);
    }
    splat_set_free(&splats);
}

static void a_patch_of_tiny_splats_keeps_its_share(void **state)
{
    (void)state;
    enum { SIDE = 32, PATCH = SIDE * SIDE };
    splat_set splats = {0};
    assert_succeeds(splat_set_reserve(&splats, 2 * PATCH, &report));
    for (int row = 0; row < SIDE; row++)
        for (int column = 0; column < SIDE; column++) {
            add_ball(&splats, 10 + column, row, 0.5, 0.9, 0);
            add_ball(&splats, -1e-3 * column, 1e-3 * row, 5e-4, 0.1, 0);
        }
    for (uint32_t expected = PATCH / 2; expected >= PATCH / 8; expected /= 2) {
        assert_succeeds(splat_set_merge_half(&splats, &report));
        uint32_t tiny = 0;
        for (size_t row = 0; row < splats.count; row++)
            tiny += splats.means[3 * row] < 1;
        assert_int_equal(splats.count, 2 * expected);
        assert_int_equal(tiny, expected);
    }
    splat_set_free(&splats);
}

static void extreme_splats_stay_finite(void **state)
{
    (void)state;
    static const float extremes[] = {-FLT_MAX, -90, 0, 90, FLT_MAX};
    enum { KINDS = COUNT_OF(extremes), COUNT = KINDS * KINDS * KINDS * KINDS };
    splat_set splats = {0};
    assert_succeeds(splat_set_reserve(&splats, COUNT, &report));
    for (size_t i = 0; i < COUNT; i++) {
        size_t j = i / KINDS, k = j / KINDS;
        splat_values splat = {{extremes[i % KINDS]},
                              {extremes[j % KINDS], extremes[k % KINDS]},
                              .opacity_logit = extremes[k / KINDS]};
        assert_true(splat_set_add(&splats, &splat));
    }
    while (splats.count > 1) {
        uint32_t before = splats.count;
        assert_succeeds(splat_set_merge_half(&splats, &report));
        assert_int_equal(splats.count, (before + 1) / 2);
        for (size_t row = 0; row < splats.count; row++) {
            splat_values splat = splat_set_get(&splats, row);
            assert_true(splat_is_finite(&splat));
        }
    }
    splat_set_free(&splats);
}

int main(void)
{
    const struct CMUnitTest tests[] = {TEST(two_become_one_with_their_mean_and_spread),
                                       TEST(a_patch_of_tiny_splats_keeps_its_share),
                                       TEST(extreme_splats_stay_finite)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
