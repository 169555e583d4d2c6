/* The `resize-view` node, behind render.yaml's width and height. */
#include "engine/fixture.h"
#include "splat_types.h"

#include <math.h>

/* The sample's views are 192 x 128. */
static void the_picture_is_scaled_and_cropped_about_its_centre(void **state)
{
    harness *test = *state;
    const struct {
        uint32_t asked[2], size[2];
        double scale;
    } cases[] = {{{0, 0}, {192, 128}, 1},
                 {{96, 0}, {96, 64}, 0.5},
                 {{0, 256}, {384, 256}, 2},
                 {{1920, 1080}, {1920, 1080}, 10},
                 {{100, 256}, {100, 256}, 2}};
    struct text yaml = {.owner = test};
    append(&yaml, HEAD "  scene: {use: dataset, photos: false}\n"
                       "  before: {use: capture, name: before, input: scene.test.camera}\n");
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        append(&yaml,
               "  v%zu: {use: resize-view, view: scene.test, to_width: %u, to_height: %u}\n"
               "  c%zu: {use: capture, name: after, input: v%zu.camera}\n"
               "  n%zu: {use: note, name: pixels, value: v%zu.width * v%zu.height}\n",
               i, cases[i].asked[0], cases[i].asked[1], i, i, i, i, i);
    run(test, yaml.chars);
    const splat_camera *before = harness_captured(test, "before")->data;
    assert_memory_equal(harness_record_at(test, "after", 0)->array.data, before, sizeof *before);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const splat_camera *after = harness_record_at(test, "after", i)->array.data;
        assert_memory_equal(after, before, offsetof(splat_camera, focal));
        assert_true(harness_record_at(test, "pixels", i)->value ==
                    cases[i].size[0] * cases[i].size[1]);
        for (size_t axis = 0; axis < 2; axis++) {
            double cropped = (cases[i].scale * before->size[axis] - cases[i].size[axis]) / 2;
            assert_int_equal(after->size[axis], cases[i].size[axis]);
            assert_true(fabs(after->focal[axis] - cases[i].scale * before->focal[axis]) < 1e-2);
            assert_true(fabs(after->principal[axis] -
                             (cases[i].scale * before->principal[axis] - cropped)) < 1e-2);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ENGINE_TEST(the_picture_is_scaled_and_cropped_about_its_centre),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
