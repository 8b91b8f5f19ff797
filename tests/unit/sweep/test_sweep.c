/* The parts of a sweep that need no worker. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "glisk/sweep.h"

static glisk_sweep *parsed(const char *text)
{
    glisk_limits limits = glisk_limits_default();
    glisk_error error = {0};
    glisk_sweep *sweep = glisk_sweep_parse(text, strlen(text), &limits, &error);
    assert_string_equal(error.detail, "");
    return sweep;
}

static bool is_beaten(const glisk_pareto_point *all, size_t count, glisk_pareto_point point)
{
    for (size_t i = 0; i < count; i++)
        if (all[i].cost <= point.cost && all[i].error <= point.error &&
            all[i].cost + all[i].error < point.cost + point.error)
            return true;
    return false;
}

static void the_front_is_every_unbeaten_point(void **state)
{
    (void)state;
    enum { ROUNDS = 200, POINTS = 40, LEVELS = 12 }; /* few levels, so that there are ties */
    unsigned short seed[3] = {1, 2, 3};
    for (int round = 0; round < ROUNDS; round++) {
        glisk_pareto_point all[POINTS];
        glisk_pareto front = {0};
        for (size_t i = 0; i < POINTS; i++) {
            double cost = (double)(nrand48(seed) % LEVELS);
            all[i] = (glisk_pareto_point){POINTS - i, cost, (double)(nrand48(seed) % LEVELS) - cost / 2};
            assert_true(glisk_pareto_add(&front, all[i]));
        }
        size_t unbeaten = 0;
        for (size_t i = 0; i < POINTS; i++)
            unbeaten += !is_beaten(all, POINTS, all[i]);
        assert_int_equal(front.count, unbeaten);
        for (size_t i = 0; i < front.count; i++) {
            const glisk_pareto_point *each = &front.points[i];
            assert_false(is_beaten(all, POINTS, *each));
            assert_true(i == 0 || each[-1].cost < each->cost || each[-1].index < each->index);
        }
        glisk_pareto_release(&front);
    }
}

/* Each costs a tenth more than the one before, so three steps are the fewest that exceed the noise. */
static void a_run_of_small_steps_is_thinned_but_not_lost(void **state)
{
    (void)state;
    glisk_pareto front = {.timed = true};
    for (uint64_t i = 0; i < 10; i++)
        assert_true(glisk_pareto_add(&front, (glisk_pareto_point){i, 100 * pow(1.1, (double)i), 10 - (double)i}));
    glisk_pareto_thin(&front);
    assert_int_equal(front.count, 4);
    for (size_t i = 0; i < front.count; i++)
        assert_int_equal(front.points[i].index, 3 * i);
    glisk_pareto_release(&front);
}

static void a_far_point_needs_none_before_it(void **state)
{
    (void)state;
    glisk_sweep *sweep = parsed("{\"base\": {\"scene\": {\"time\": 0.30000000000000004}}, \"indices\": [3000000000007],"
                                "\"grid\": {\"/output/seed\": {\"from\": 0, \"to\": 999999999, \"steps\": 1000000000},"
                                "\"/output/height\": {\"from\": 1, \"to\": 10000, \"steps\": 10000}}}");
    assert_int_equal(glisk_sweep_total(sweep), 10000000000000);
    assert_int_equal(glisk_sweep_count(sweep), 1);
    glisk_error error;
    char *request = glisk_sweep_request(sweep, glisk_sweep_index(sweep, 0), &error);
    assert_string_equal(request, "{\"scene\":{\"time\":0.30000000000000004},\"output\":{\"height\":3001,\"seed\":7}}");
    free(request);
    glisk_sweep_destroy(&sweep);
}

static void approximations_share_a_reference(void **state)
{
    (void)state;
    enum { ALIKE = 4, SHOWN_OTHERWISE = 5, ALL = 8 };
    glisk_sweep *sweep = parsed(
        "{\"compare\": \"reference\", \"base\": {\"scene\": {\"objects\": {\"a\": {\"shape\": \"box\"}}},"
        "\"shading_environment\": {\"global\": {\"map\": \"a.hdr\"}}}, \"variants\": [{},"
        "{\"/output/samples\": 2, \"/output/seed\": 3, \"/output/images\": [\"depth\"], \"/scene/camera/fov\": 45},"
        "{\"/shading_environment/rays/enabled\": true, \"/shading_environment/probes/bounces\": 1},"
        "{\"/scene/objects/a/planar_reflection\": true, \"/shading_environment/ssr/rays\": 2},"
        "{\"/shading_environment/exposure\": 1},"
        "{\"/scene/camera/fov\": 46}, {\"/shading_environment/global/map\": \"b.hdr\"}, {\"/scene/time\": 1}]}");
    glisk_reference_keys keys[ALL];
    for (size_t i = 0; i < ALL; i++) {
        glisk_error error;
        char *request = glisk_sweep_reference(sweep, i, &keys[i], &error);
        assert_non_null(request);
        free(request);
        assert_int_equal(memcmp(keys[i].shown, keys[0].shown, GLISK_SWEEP_KEY_BYTES) == 0, i < ALIKE);
        assert_int_equal(memcmp(keys[i].traced, keys[0].traced, GLISK_SWEEP_KEY_BYTES) == 0, i < SHOWN_OTHERWISE);
    }
    glisk_sweep_destroy(&sweep);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_front_is_every_unbeaten_point),
        cmocka_unit_test(a_run_of_small_steps_is_thinned_but_not_lost),
        cmocka_unit_test(a_far_point_needs_none_before_it),
        cmocka_unit_test(approximations_share_a_reference),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
