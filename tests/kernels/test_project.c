/* project, against its twin. */
#include "random_splats.h"

static const double TOLERANCE = 3e-5;

/* How many pixels the ellipse's bounding box reaches into the image; negative if it lies apart. */
static double overlap_with_image(const footprint *splat, const splat_camera *camera)
{
    double sigma_y = 1 / splat->at[SHARPNESS_Y];
    double sigmas[2] = {hypot(1 / splat->at[SHARPNESS_X], splat->at[SHEAR] * sigma_y), sigma_y};
    double overlap = INFINITY;
    for (size_t axis = 0; axis < 2; axis++) {
        double center = splat->at[CENTER_X + axis];
        overlap = fmin(overlap,
                       splat->at[REACH] * sigmas[axis] + fmin(center, camera->size[axis] - center));
    }
    return overlap;
}

/* Shear is judged by the shift that it causes, against the splat's width. */
static void check_footprint(const char *what, const footprint *actual, const footprint *expected,
                            const splat_camera *camera)
{
    const double *at = expected->at;
    const double scales[] = {[CENTER_X] = camera->size[0],
                             [CENTER_Y] = camera->size[1],
                             [SHARPNESS_X] = at[SHARPNESS_X],
                             [SHARPNESS_Y] = at[SHARPNESS_Y],
                             [SHEAR] = fabs(at[SHEAR]) + at[SHARPNESS_Y] / at[SHARPNESS_X],
                             [OPACITY] = at[OPACITY],
                             [DEPTH] = at[DEPTH]};
    for (size_t field = 0; field < COUNT_OF(scales); field++)
        assert_near(TEXT("field %zu of %s", field, what), actual->at[field], at[field],
                    TOLERANCE * scales[field]);
    assert_near(TEXT("the squared reach of %s", what), pow(actual->at[REACH], 2), pow(at[REACH], 2),
                2 * TOLERANCE);
}

static void add_projection(const splat_row *splats, size_t count, const twin_view *view)
{
    add_splats(splats, count);
    add_project_for(view);
    capture("project.footprints");
    capture("project.rgb");
}

/* Returns how many are visible. */
static size_t check_projection(const splat_row *splats, size_t count, const twin_view *view)
{
    const footprint *actual = captured_footprints("project.footprints", 0, count);
    const double *colours = captured_floats("project.rgb", 3 * count);
    size_t visible = 0;
    for (size_t i = 0; i < count; i++) {
        const char *what = name_in_case(TEXT("splat %zu", i));
        footprint expected = twin_footprint(&splats[i], view);
        double overlap = overlap_with_image(&expected, &view->camera);
        if (actual[i].at[REACH] == 0) {
            require(expected.at[REACH] < 0.01 || overlap < 0.01, "%s is missed", what);
            continue;
        }
        /* Its box may have been rounded up to whole pixels. */
        require(expected.at[REACH] > 0 && overlap > -1.01, "%s is out of sight", what);
        visible++;
        check_footprint(what, &actual[i], &expected, &view->camera);
        double rgb[3];
        twin_colour(&splats[i], view, rgb);
        for (size_t channel = 0; channel < 3; channel++)
            assert_near(TEXT("the colour of %s", what), colours[3 * i + channel], rgb[channel],
                        TOLERANCE);
    }
    return visible;
}

static void matches_at_every_degree_in_both_modes(void **state)
{
    (void)state;
    enum { COUNT = 1001, VIEWS = 8 };
    splat_camera camera = oblique_camera();
    const splat_row *splats = random_splats(&camera, COUNT);
    twin_view views[VIEWS];
    for (size_t i = 0; i < VIEWS; i++) {
        views[i] = (twin_view){camera, (int)i / 2, i % 2};
        select_case(i);
        add_projection(splats, COUNT, &views[i]);
    }
    run_steps(1);
    for (size_t i = 0; i < VIEWS; i++) {
        select_case(i);
        assert_in_range(check_projection(splats, COUNT, &views[i]), COUNT / 2, COUNT * 9 / 10);
    }
}

/* Their covariance's determinant would cancel to nothing in floats. */
static void keeps_the_width_of_needles(void **state)
{
    (void)state;
    enum { COUNT = 200 };
    twin_view view = {oblique_camera(), .sh_degree = 0};
    splat_row *splats = random_splats(&view.camera, COUNT);
    for (size_t i = 0; i < COUNT; i++) {
        place_splat(&splats[i], &view.camera, 0.4, 0.7, 2);
        splats[i].at[OPACITY_LOGIT] = 0;
        for (size_t axis = 0; axis < 3; axis++)
            splats[i].at[LOG_SCALE + axis] = axis == i % 3 ? 3 : -9;
    }
    add_projection(splats, COUNT, &view);
    run_steps(1);
    const footprint *actual = captured_footprints("project.footprints", 0, COUNT);
    for (size_t i = 0; i < COUNT; i++) {
        double expected = twin_footprint(&splats[i], &view).at[SHARPNESS_X];
        assert_near("sharpness", actual[i].at[SHARPNESS_X], expected, 1e-3 * expected);
    }
}

static void cuts_at_the_near_plane(void **state)
{
    (void)state;
    static const double depths[] = {-1, 0, 0.0099, 0.0101, 1e4};
    twin_view view = {oblique_camera(), .sh_degree = 3};
    memset(view.camera.position, 0, sizeof view.camera.position);
    splat_row *splats = random_splats(&view.camera, COUNT_OF(depths));
    for (size_t i = 0; i < COUNT_OF(depths); i++) {
        place_splat(&splats[i], &view.camera, 0.3, 0.6, depths[i]);
        splats[i].at[OPACITY_LOGIT] = 0;
    }
    add_projection(splats, COUNT_OF(depths), &view);
    run_steps(1);
    assert_int_equal(check_projection(splats, COUNT_OF(depths), &view), 2);
}

/* One such splat must not spoil the picture. */
static void hides_splats_that_are_not_finite(void **state)
{
    (void)state;
    static const struct {
        size_t parameter;
        double value;
    } faults[] = {{MEAN, NAN},           {MEAN + 2, INFINITY}, {LOG_SCALE, NAN},
                  {LOG_SCALE + 1, 100},  {ROTATION + 1, NAN},  {OPACITY_LOGIT, NAN},
                  {OPACITY_LOGIT, -1000}};
    enum { COUNT = COUNT_OF(faults) };
    twin_view view = {oblique_camera(), .sh_degree = 3};
    splat_row *splats = random_splats(&view.camera, COUNT);
    for (size_t i = 0; i < COUNT; i++) {
        place_splat(&splats[i], &view.camera, 0.5, 0.5, 2);
        splats[i].at[OPACITY_LOGIT] = 0;
        splats[i].at[faults[i].parameter] = faults[i].value;
    }
    add_projection(splats, COUNT, &view);
    run_steps(1);
    const footprint *actual = captured_footprints("project.footprints", 0, COUNT);
    for (size_t i = 0; i < COUNT; i++)
        require(actual[i].at[REACH] == 0, "splat %zu is visible", i);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GRAPH_TEST(matches_at_every_degree_in_both_modes),
        GRAPH_TEST(keeps_the_width_of_needles),
        GRAPH_TEST(cuts_at_the_near_plane),
        GRAPH_TEST(hides_splats_that_are_not_finite),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
