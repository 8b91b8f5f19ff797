/* Reads where a sweep's values come from. */
#include <stdlib.h>

#include "sweep/plan.h"

enum { MAX_POINTERS = 4096 }; /* in one set: each is a search through an object, for every point */

typedef bool source_reader(source *out, glisk_error *error);

static bool keep_items(source *out, const cJSON *first, size_t count, glisk_error *error)
{
    out->items = calloc(count, sizeof(const cJSON *));
    if (!out->items)
        return json_fail_memory(error);
    for (const cJSON *item = first; out->count < count; item = item->next)
        out->items[out->count++] = item;
    return true;
}

static bool read_items(source *out, const json_place *list, glisk_error *error)
{
    if (!cJSON_IsArray(list->value) || !list->value->child)
        return json_fail(error, GLISK_ERROR_INVALID, list, "this must be an array of one or more values%s",
                         out->kind == SOURCE_LIST ? ", or {\"from\", \"to\", \"steps\"}" : "");
    return keep_items(out, list->value->child, (size_t)cJSON_GetArraySize(list->value), error);
}

static bool ends_agree(source_kind kind, const cJSON *from, const cJSON *to)
{
    if (!cJSON_IsNumber(from) || !cJSON_IsNumber(to))
        return false;
    return kind != SOURCE_LOG_UNIFORM || (from->valuedouble > 0 && to->valuedouble > 0);
}

static bool check_ends(const source *given, const json_place *at, glisk_error *error)
{
    const cJSON *from = given->from, *to = given->to;
    bool agree = ends_agree(given->kind, from, to);
    if (cJSON_IsArray(from) && cJSON_IsArray(to)) {
        for (from = from->child, to = to->child; ends_agree(given->kind, from, to); to = to->next)
            from = from->next;
        agree = !from && !to;
    }
    return agree || json_fail(error, GLISK_ERROR_INVALID, at,
                              "the ends of a range must be two numbers%s, or two arrays of as many numbers",
                              given->kind == SOURCE_LOG_UNIFORM ? " above 0" : "");
}

static bool read_fixed(source *out, glisk_error *error)
{
    out->kind = SOURCE_FIXED;
    return keep_items(out, out->at.value, 1, error);
}

static bool read_axis(source *out, glisk_error *error)
{
    out->kind = cJSON_IsObject(out->at.value) ? SOURCE_STEPS : SOURCE_LIST;
    if (out->kind == SOURCE_LIST)
        return read_items(out, &out->at, error);
    if (!expect_object(&out->at, KEYS("from", "to", "steps"), error))
        return false;
    json_place steps = json_member(&out->at, "steps");
    out->from = json_member(&out->at, "from").value;
    out->to = json_member(&out->at, "to").value;
    if (!steps.value || !out->from || !out->to)
        return json_fail(error, GLISK_ERROR_INVALID, &out->at, "a range needs from, to and steps");
    return expect_whole(&steps, 1, MOST_WHOLE, &out->count, error) && check_ends(out, &out->at, error);
}

static bool read_distribution(source *out, glisk_error *error)
{
    if (!expect_object(&out->at, KEYS("uniform", "log_uniform", "choice"), error))
        return false;
    json_place given = json_first(&out->at);
    if (!given.value || given.value->next)
        return json_fail(error, GLISK_ERROR_INVALID, &out->at, "give one of uniform, log_uniform and choice");
    if (json_member(&out->at, "choice").value) {
        out->kind = SOURCE_CHOICE;
        return read_items(out, &given, error);
    }
    out->kind = json_member(&out->at, "uniform").value ? SOURCE_UNIFORM : SOURCE_LOG_UNIFORM;
    if (!cJSON_IsArray(given.value) || cJSON_GetArraySize(given.value) != 2)
        return json_fail(error, GLISK_ERROR_INVALID, &given, "%s must be [from, to]", given.key);
    out->from = given.value->child;
    out->to = out->from->next;
    return check_ends(out, &given, error);
}

static bool read_set(source_set *set, json_place at, source_reader *read, glisk_error *error)
{
    set->at = at;
    if (!expect_object(&at, NULL, error))
        return false;
    if (cJSON_GetArraySize(at.value) > MAX_POINTERS)
        return json_fail(error, GLISK_ERROR_TOO_LARGE, &at,
                         "this has more than the limit of %d pointers; set a whole collection with one", MAX_POINTERS);
    size_t count;
    json_place *members = json_sorted_members(&set->at, &count);
    set->sources = calloc(count + 1, sizeof *set->sources);
    bool ok = members && set->sources;
    if (!ok)
        json_fail_memory(error);
    while (ok && set->count < count) {
        source *added = &set->sources[set->count];
        added->at = members[set->count++];
        ok = read(added, error);
    }
    free(members);
    return ok;
}

static bool read_variants(glisk_sweep *sweep, glisk_error *error)
{
    const json_place *list = &sweep->variants_at;
    if (list->value && (!cJSON_IsArray(list->value) || !list->value->child))
        return json_fail(error, GLISK_ERROR_INVALID, list, "variants must be an array of one or more objects");
    size_t count = list->value ? (size_t)cJSON_GetArraySize(list->value) : 1;
    sweep->variants = calloc(count, sizeof *sweep->variants);
    if (!sweep->variants)
        return json_fail_memory(error);
    sweep->variant_count = count;
    for (json_place variant = json_first(list); variant.value; json_next(&variant))
        if (!read_set(&sweep->variants[variant.index], variant, read_fixed, error))
            return false;
    return true;
}

static bool read_random(glisk_sweep *sweep, glisk_error *error)
{
    const json_place *random = &sweep->random_at;
    if (!expect_object(random, KEYS("count", "seed", "values"), error))
        return false;
    json_place count = json_member(random, "count"), seed = json_member(random, "seed");
    if (random->value && !count.value)
        return json_fail(error, GLISK_ERROR_INVALID, &count, "count is required: how many points to draw");
    return expect_whole(&count, 1, MOST_WHOLE, &sweep->total, error) &&
           expect_whole(&seed, 0, MOST_WHOLE, &sweep->seed, error) &&
           read_set(&sweep->random, json_member(random, "values"), read_distribution, error);
}

static bool multiply_total(glisk_sweep *sweep, uint64_t factor, glisk_error *error)
{
    if (__builtin_mul_overflow(sweep->total, factor, &sweep->total) || (double)sweep->total > MOST_WHOLE)
        return glisk_error_set(error, GLISK_ERROR_TOO_LARGE, NULL,
                               "the sweep has too many points to number, far more than the limit sweep_points");
    return true;
}

bool sources_read(glisk_sweep *sweep, glisk_error *error)
{
    sweep->variants_at = json_member(&sweep->root, "variants");
    sweep->random_at = json_member(&sweep->root, "random");
    sweep->total = 1;
    if (!read_variants(sweep, error) || !read_set(&sweep->grid, json_member(&sweep->root, "grid"), read_axis, error) ||
        !read_random(sweep, error))
        return false;
    for (size_t i = sweep->grid.count; i-- > 0;) {
        sweep->grid.sources[i].stride = sweep->total;
        if (!multiply_total(sweep, sweep->grid.sources[i].count, error))
            return false;
    }
    return multiply_total(sweep, sweep->variant_count, error);
}

source_set *sources_set(const glisk_sweep *sweep, size_t nth)
{
    if (nth < sweep->variant_count)
        return &sweep->variants[nth];
    const source_set *const rest[] = {&sweep->grid, &sweep->random, NULL};
    return (source_set *)rest[nth - sweep->variant_count];
}

void sources_release(glisk_sweep *sweep)
{
    source_set *set;
    for (size_t nth = 0; (set = sources_set(sweep, nth)); nth++) {
        for (size_t i = 0; i < set->count; i++)
            free(set->sources[i].items);
        free(set->sources);
    }
    free(sweep->variants);
}
