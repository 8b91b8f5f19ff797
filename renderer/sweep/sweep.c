/* Reads a sweep document, and keeps which of its points are wanted. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "request/edit.h"
#include "sweep/plan.h"

enum { REFERENCE_SAMPLES = 512 };

static bool read_reference(glisk_sweep *sweep, glisk_error *error)
{
    glisk_sweep_settings *settings = &sweep->settings;
    json_place reference = json_member(&sweep->root, "reference");
    if (reference.value && (!settings->compare || settings->compare_image))
        return json_fail(error, GLISK_ERROR_INVALID, &reference, "reference needs \"compare\": \"reference\"");
    if (!expect_object(&reference, KEYS("samples", "seconds"), error))
        return false;
    json_place samples = json_member(&reference, "samples"), seconds = json_member(&reference, "seconds");
    uint64_t count = sweep->limits.samples < REFERENCE_SAMPLES ? sweep->limits.samples : REFERENCE_SAMPLES;
    if (!expect_whole(&samples, 1, 1e6, &count, error))
        return false;
    if (count > sweep->limits.samples)
        return json_fail(error, GLISK_ERROR_TOO_LARGE, &samples, "%" PRIu64 " is more than the limit samples, %" PRIu64,
                         count, sweep->limits.samples);
    if (seconds.value && !(cJSON_GetNumberValue(seconds.value) > 0))
        return json_fail(error, GLISK_ERROR_INVALID, &seconds, "seconds must be a number above 0");
    settings->reference_samples = (uint32_t)count;
    settings->reference_seconds = seconds.value ? seconds.value->valuedouble : 0;
    return true;
}

static bool is_asset_name(const char *text)
{
    for (const char *c = text; c && *c; c++)
        if ((unsigned char)*c < ' ')
            return false;
    return text && *text;
}

static bool read_settings(glisk_sweep *sweep, glisk_error *error)
{
    glisk_sweep_settings *settings = &sweep->settings;
    json_place images = json_member(&sweep->root, "images"), temporal = json_member(&sweep->root, "temporal"),
               maps = json_member(&sweep->root, "error_maps"), compare = json_member(&sweep->root, "compare");
    settings->images = true;
    if (!expect_flag(&images, &settings->images, error) || !expect_flag(&temporal, &settings->temporal, error) ||
        !expect_flag(&maps, &settings->error_maps, error))
        return false;
    const char *other = cJSON_GetStringValue(compare.value);
    if (compare.value && !is_asset_name(other))
        return json_fail(error, GLISK_ERROR_INVALID, &compare, "compare must be \"reference\" or an image asset");
    if (settings->error_maps && !other)
        return json_fail(error, GLISK_ERROR_INVALID, &maps, "error_maps needs compare");
    settings->compare = other != NULL;
    settings->compare_image = other && strcmp(other, "reference") != 0 ? other : NULL;
    return read_reference(sweep, error);
}

static bool read_indices(glisk_sweep *sweep, glisk_error *error)
{
    json_place list = json_member(&sweep->root, "indices");
    sweep->count = sweep->total;
    if (!list.value)
        return true;
    if (!cJSON_IsArray(list.value))
        return json_fail(error, GLISK_ERROR_INVALID, &list, "indices must be an array of whole numbers");
    size_t count = (size_t)cJSON_GetArraySize(list.value);
    uint64_t *indices = calloc(count + 1, sizeof *indices);
    if (!indices)
        return json_fail_memory(error);
    bool ok = true;
    for (json_place item = json_first(&list); ok && item.value; json_next(&item))
        ok = expect_whole(&item, 0, (double)(sweep->total - 1), &indices[item.index], error);
    ok = ok && glisk_sweep_select(sweep, indices, count, error);
    free(indices);
    return ok;
}

static bool read_sweep(glisk_sweep *sweep, glisk_error *error)
{
    sweep->root = (json_place){.value = sweep->document};
    const char *const *keys = KEYS("base", "variants", "grid", "random", "indices", "images", "compare", "reference",
                                   "error_maps", "temporal", "$schema");
    if (!expect_object(&sweep->root, keys, error))
        return false;
    if (!json_member(&sweep->root, "base").value && !cJSON_AddObjectToObject(sweep->document, "base"))
        return json_fail_memory(error);
    sweep->base = json_member(&sweep->root, "base");
    if (!cJSON_IsObject(sweep->base.value))
        return json_fail(error, GLISK_ERROR_INVALID, &sweep->base,
                         "base must be a request; only `glisk sweep` takes the path of one");
    if (!read_settings(sweep, error) || !sources_read(sweep, error) || !read_indices(sweep, error))
        return false;
    if (sweep->count > sweep->limits.sweep_points)
        return glisk_error_set(error, GLISK_ERROR_TOO_LARGE, NULL,
                               "the sweep has %" PRIu64 " points, more than the limit sweep_points, %" PRIu64,
                               sweep->count, sweep->limits.sweep_points);
    /* The numbers of `base` are spelled once here, rather than for every point. */
    return pointers_check(sweep, error) && id_order_find(sweep, error) &&
           (json_spell_numbers((cJSON *)sweep->base.value) || json_fail_memory(error)) && base_check(sweep, error);
}

glisk_sweep *glisk_sweep_parse(const char *json, size_t size, const glisk_limits *limits, glisk_error *error)
{
    glisk_sweep *sweep = calloc(1, sizeof *sweep);
    if (!sweep) {
        json_fail_memory(error);
        return NULL;
    }
    sweep->limits = *limits;
    sweep->document = json_parse(json, size, limits, error);
    if (!sweep->document || !read_sweep(sweep, error))
        glisk_sweep_destroy(&sweep);
    return sweep;
}

void glisk_sweep_destroy(glisk_sweep **sweep)
{
    if (!*sweep)
        return;
    sources_release(*sweep);
    cJSON_Delete((*sweep)->document);
    cJSON_Delete((*sweep)->id_orders);
    free((*sweep)->indices);
    free(*sweep);
    *sweep = NULL;
}

static int compare_indices(const void *a, const void *b)
{
    uint64_t first = *(const uint64_t *)a, second = *(const uint64_t *)b;
    return (first > second) - (first < second);
}

bool glisk_sweep_select(glisk_sweep *sweep, const uint64_t *indices, size_t count, glisk_error *error)
{
    if (sweep->settings.temporal)
        return glisk_error_set(error, GLISK_ERROR_INVALID, "/indices",
                               "a temporal sweep takes no indices: each frame needs those before it");
    for (size_t i = 0; i < count; i++)
        if (indices[i] >= sweep->total)
            return glisk_error_set(error, GLISK_ERROR_INVALID, "/indices",
                                   "there is no point %" PRIu64 "; the last is %" PRIu64, indices[i], sweep->total - 1);
    uint64_t *sorted = calloc(count + 1, sizeof *sorted);
    if (!sorted)
        return json_fail_memory(error);
    for (size_t i = 0; i < count; i++)
        sorted[i] = indices[i];
    qsort(sorted, count, sizeof *sorted, compare_indices);
    free(sweep->indices);
    sweep->indices = sorted;
    sweep->count = 0;
    for (size_t i = 0; i < count; i++)
        if (i == 0 || sorted[i] != sorted[sweep->count - 1])
            sorted[sweep->count++] = sorted[i];
    return true;
}

const glisk_sweep_settings *glisk_sweep_settings_of(const glisk_sweep *sweep)
{
    return &sweep->settings;
}

uint64_t glisk_sweep_total(const glisk_sweep *sweep)
{
    return sweep->total;
}

uint64_t glisk_sweep_count(const glisk_sweep *sweep)
{
    return sweep->count;
}

uint64_t glisk_sweep_index(const glisk_sweep *sweep, uint64_t nth)
{
    return sweep->indices ? sweep->indices[nth] : nth;
}
