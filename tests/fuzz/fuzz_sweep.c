/* A sweep, and its first, middle and last points. */
#include "fuzz.h"
#include "glisk/sweep.h"
#include "request/json.h"

/* Frees the text. What a sweep writes must be JSON, though it may pass a limit. */
static void check_written(char *text, const glisk_error *refusal)
{
    glisk_limits limits = fuzz_limits();
    glisk_error error;
    if (!text) {
        fuzz_check_refusal(refusal);
        return;
    }
    cJSON *tree = json_parse(text, strlen(text), &limits, &error);
    REQUIRE(tree || error.code == GLISK_ERROR_TOO_LARGE);
    cJSON_Delete(tree);
    free(text);
}

static void use_point(const glisk_sweep *sweep, uint64_t nth)
{
    uint64_t index = glisk_sweep_index(sweep, nth);
    REQUIRE(index < glisk_sweep_total(sweep));
    glisk_error error = {0};
    glisk_reference_keys keys;
    check_written(glisk_sweep_values(sweep, index), &error);
    check_written(glisk_sweep_request(sweep, index, &error), &error);
    check_written(glisk_sweep_reference(sweep, index, &keys, &error), &error);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    glisk_limits limits = fuzz_limits();
    glisk_error error = {0};
    glisk_sweep *sweep = glisk_sweep_parse((const char *)bytes, size, &limits, &error);
    if (!sweep || !glisk_sweep_has_assets(sweep, NULL, NULL, &error))
        fuzz_check_refusal(&error);
    uint64_t count = sweep ? glisk_sweep_count(sweep) : 0;
    REQUIRE(count <= limits.sweep_points);
    for (uint64_t half = 0; count && half < 3; half++)
        use_point(sweep, (count - 1) * half / 2);
    glisk_sweep_destroy(&sweep);
    return 0;
}
