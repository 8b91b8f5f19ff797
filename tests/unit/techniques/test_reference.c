/* The path tracer's time limit, which only a sweep sets. */
#include "request_fixtures.h"

#include <cJSON.h>

#include "glisk/renderer.h"

static int samples_traced(glisk_renderer *renderer, const glisk_request *request, double seconds)
{
    glisk_result result;
    glisk_error error;
    glisk_render_options options = {.reference_seconds = seconds};
    assert_true(glisk_renderer_render(renderer, request, &options, NULL, &result, &error));
    cJSON *facts = cJSON_Parse(result.facts);
    const cJSON *reference = cJSON_GetObjectItemCaseSensitive(facts, "reference");
    int samples = (int)cJSON_GetNumberValue(cJSON_GetObjectItemCaseSensitive(reference, "samples"));
    cJSON_Delete(facts);
    glisk_result_release(&result);
    return samples;
}

static void a_picture_cut_short_is_not_served_to_others(void **state)
{
    (void)state;
    glisk_error error;
    glisk_renderer *renderer = glisk_renderer_create(&(glisk_renderer_desc){.limits = glisk_limits_default()}, &error);
    assert_non_null(renderer);
    glisk_request *request =
        must_parse("{'scene': {'objects': {'ball': {'shape': 'sphere'}}},"
                   " 'shading_environment': {'global': {'color': [1, 1, 1]}},"
                   " 'output': {'renderer': 'reference', 'width': 8, 'height': 8, 'samples': 50}}");
    assert_int_equal(samples_traced(renderer, request, 1e-9), 2);
    assert_int_equal(samples_traced(renderer, request, 0), 50);
    assert_int_equal(samples_traced(renderer, request, 1e6), 50);
    glisk_request_destroy(&request);
    glisk_renderer_destroy(&renderer);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_picture_cut_short_is_not_served_to_others)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
