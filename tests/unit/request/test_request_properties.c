/* What must hold for every row of the field table, in every variant that has it. */
#include <math.h>

#include "request/field.h"
#include "request_fixtures.h"

/* An item of every variant, each with as little spelled out as it can have. */
static const char BASE[] =
    "{'scene': {'camera': {}, 'materials': {'m': {}}, 'screens': {'a': {'attenuation': {}}}, 'objects': {"
    "'a': {'shape': 'plane', 'material': 'm'}, 'b': {'shape': 'box'}, 'c': {'shape': 'sphere'},"
    "'d': {'shape': 'cylinder'}, 'e': {'shape': 'torus'}, 'f': {'shape': 'mesh', 'positions': [0,0,0, 1,0,0, 0,1,0]},"
    "'g': {'shape': 'model', 'asset': 'x', 'materials': {'k': {}, 'j': {}}, 'nodes': {'k': {}, 'j': {}}}},"
    "'lights': {'a': {}, 'b': {'type': 'spot'}, 'c': {'type': 'directional'}, 'd': {'type': 'box'},"
    "'e': {'type': 'points', 'positions': [0,0,0]}},"
    "'probes': {'a': {'position': [0,0,0], 'radius': 1}, 'b': {'min': [-1e9,-1e9,-1e9], 'max': [1e9,1e9,1e9],"
    "'trace_min': [-1e9,-1e9,-1e9], 'trace_max': [1e9,1e9,1e9]}}},"
    "'shading_environment': {'global': {}, 'probes': {}, 'ssr': {}, 'rays': {}}, 'output': {}}";

/* Intrinsics come whole or not at all, and rule out other rows, so they have a base of their own. */
static const char CALIBRATED[] = "{'scene': {'camera': {'intrinsics': {'fx': 9, 'fy': 9, 'cx': 9, 'cy': 9}}}}";

typedef struct {
    const field *row;
    cJSON *root, *owner; /* a base, and the object in it that the row belongs to */
    char pointer[200];
} place;

static cJSON *tree, *calibrated;
static place places[600];
static size_t place_count;

static void gather(const field_group *group, cJSON *root, cJSON *owner, const char *pointer)
{
    assert_non_null(owner);
    for (const field *row = group->rows; row->name; row++) {
        if (!field_applies(row, group_variant(group, owner)))
            continue;
        assert_true(place_count < COUNT(places));
        place *here = &places[place_count++];
        *here = (place){row, root, owner, ""};
        assert_true(snprintf(here->pointer, sizeof here->pointer, "%s/%s", pointer, row->name) < 200);
        cJSON *value = cJSON_GetObjectItemCaseSensitive(owner, row->name);
        if (row->type == &field_section && row->given_offset)
            gather(row->group, calibrated, calibrated->child->child->child, here->pointer);
        else if (row->type == &field_section)
            gather(row->group, root, value, here->pointer);
        for (cJSON *item = row->type == &field_collection ? value->child : NULL; item; item = item->next) {
            char inner[300];
            (void)snprintf(inner, sizeof inner, "%s/%s", here->pointer, item->string);
            gather(row->group, root, item, inner);
        }
    }
}

static cJSON *parsed(const char *text)
{
    char *json = double_quoted(text);
    cJSON *root = cJSON_Parse(json);
    free(json);
    return root;
}

static int set_up(void **state)
{
    (void)state;
    tree = parsed(BASE);
    calibrated = parsed(CALIBRATED);
    gather(&request_group, tree, tree, "");
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    cJSON_Delete(tree);
    cJSON_Delete(calibrated);
    return 0;
}

typedef struct {
    bool taken;
    digest hash;
    glisk_error error;
} verdict;

/* Only the table's ranges are left to bound a value. */
static glisk_limits wide_limits(void)
{
    glisk_limits limits = glisk_limits_default();
    limits.pixels = limits.samples = limits.repeat = 1ULL << 40;
    return limits;
}

/* Frees the text. */
static verdict judge(char *json)
{
    verdict out = {0};
    glisk_limits limits = wide_limits();
    glisk_request *request = glisk_request_parse(json, strlen(json), &limits, &out.error);
    if (request) {
        hasher hash = hasher_begin();
        request_hash(request, ~0U, &hash);
        out = (verdict){.taken = true, .hash = hasher_end(&hash)};
    }
    glisk_request_destroy(&request);
    free(json);
    return out;
}

static bool agree(const verdict *a, const verdict *b)
{
    return a->taken == b->taken && digest_equal(&a->hash, &b->hash) && a->error.code == b->error.code &&
           strcmp(a->error.pointer, b->error.pointer) == 0;
}

/* The base with this JSON text as the row's value. */
static verdict judge_written(const place *at, const char *value)
{
    cJSON *old = cJSON_DetachItemFromObjectCaseSensitive(at->owner, at->row->name);
    cJSON_AddRawToObject(at->owner, at->row->name, value);
    verdict out = judge(cJSON_PrintUnformatted(at->root));
    cJSON_DeleteItemFromObjectCaseSensitive(at->owner, at->row->name);
    if (old)
        cJSON_AddItemToObject(at->owner, at->row->name, old);
    return out;
}

static void expect_refused(const place *at, const char *value)
{
    verdict seen = judge_written(at, value);
    size_t length = strlen(at->pointer);
    bool here = strncmp(seen.error.pointer, at->pointer, length) == 0 && strchr("/", seen.error.pointer[length]);
    if (seen.taken || seen.error.code != GLISK_ERROR_INVALID || !here)
        fail_msg("%s = %s is not refused there, but at \"%s\"", at->pointer, value, seen.error.pointer);
}

/* Whether a material's field or `dynamic` is spelled out counts too: it then overrides a file or a model. */
static bool overrides(const place *at)
{
    return strstr(at->pointer, "/materials/") || strcmp(at->row->name, "dynamic") == 0;
}

static void a_default_is_valid_and_the_same_as_nothing(void **state)
{
    (void)state;
    verdict absent = judge(cJSON_PrintUnformatted(tree));
    assert_true(absent.taken && place_count > 300);
    for (const place *at = places; at < places + place_count; at++) {
        /* The manual says that `shadows` has another default for the type points. */
        if (!at->row->initial || cJSON_GetObjectItemCaseSensitive(at->owner, at->row->name) ||
            strcmp(at->pointer, "/scene/lights/e/shadows") == 0)
            continue;
        verdict spelled = judge_written(at, at->row->initial);
        if (!spelled.taken || (!overrides(at) && !agree(&spelled, &absent)))
            fail_msg("%s = %s is not the same as leaving it out", at->pointer, at->row->initial);
    }
}

typedef struct {
    char text[500];
} spelling;

/* `first` alone, or an array that starts with it. */
static spelling numbers(double first, double rest, size_t count)
{
    spelling out;
    int length = snprintf(out.text, sizeof out.text, "%s%.17g", count > 1 ? "[" : "", first);
    for (size_t i = 1; i < count; i++)
        length += snprintf(out.text + length, sizeof out.text - length, ",%.17g%s", rest, i + 1 == count ? "]" : "");
    return out;
}

/* Whether some form of value takes the number. A rule between fields may still refuse it. */
static bool takes(const place *at, double number)
{
    static const size_t counts[] = {1, 2, 3, 6, 9, 16};
    for (size_t i = 0; i < COUNT(counts); i++) {
        verdict seen = judge_written(at, numbers(number, number, counts[i]).text);
        if (seen.taken || strstr(seen.error.detail, "cannot be above") || strstr(seen.error.detail, "the mesh has") ||
            strstr(seen.error.detail, "not both") || strstr(seen.error.detail, "given together") ||
            strstr(seen.error.detail, "last row"))
            return true;
    }
    return false;
}

static void a_range_has_both_its_ends_and_no_more(void **state)
{
    (void)state;
    size_t ranges = 0;
    for (const place *at = places; at < places + place_count; at++) {
        field_range range = at->row->range;
        if (range.min == 0 && range.max == 0)
            continue;
        ranges++;
        if (!takes(at, range.min) || !takes(at, range.max))
            fail_msg("%s does not take both %g and %g", at->pointer, range.min, range.max);
        double beyond[] = {nextafter(range.min, -INFINITY), nextafter(range.max, INFINITY), range.max + 1};
        for (size_t i = 0; i < COUNT(beyond); i++)
            for (size_t count = 1; count <= 4; count++)
                expect_refused(at, numbers(beyond[i], range.max, count).text);
    }
    assert_true(ranges > 100);
}

static void a_wrong_type_is_refused_where_it_stands(void **state)
{
    (void)state;
    for (const place *at = places; at < places + place_count; at++) {
        const field_type *type = at->row->type;
        expect_refused(at, "null");
        expect_refused(at, "[[1]]");
        expect_refused(at, "{\"?\": 1}");
        expect_refused(at, type == &field_flag || type == &field_optional_flag || type == &field_flag_or_word ? "1"
                                                                                                              : "true");
        if (!type->schema || !strstr(type->schema, "string"))
            expect_refused(at, "\"1\"");
    }
}

static void an_edit_is_the_same_as_writing_the_value(void **state)
{
    (void)state;
    static const char *const values[] = {"false", "0.30000000000000004", "17", "\"m\"", "[0.1,0.2,1e-7]", "{}"};
    glisk_limits limits = wide_limits();
    for (const place *at = places; at < places + place_count; at++) {
        char *base = cJSON_PrintUnformatted(at->root);
        for (size_t i = 0; i < COUNT(values); i++) {
            char assignment[300];
            (void)snprintf(assignment, sizeof assignment, "%s=%s", at->pointer, values[i]);
            glisk_error error;
            char *json = glisk_request_edit(base, strlen(base), (const char *[]){assignment}, 1, &limits, &error);
            assert_non_null(json);
            verdict edited = judge(json), written = judge_written(at, values[i]);
            if (!agree(&edited, &written))
                fail_msg("%s is not the same as writing it", assignment);
        }
        free(base);
    }
}

static void shuffle_keys(cJSON *value, unsigned *seed)
{
    for (cJSON *child = value->child; child; child = child->next)
        shuffle_keys(child, seed);
    for (int left = cJSON_IsObject(value) ? cJSON_GetArraySize(value) : 0; left > 0; left--)
        cJSON_AddItemToArray(value, cJSON_DetachItemFromArray(value, rand_r(seed) % left));
}

static void the_order_of_keys_changes_no_hash(void **state)
{
    (void)state;
    verdict first = judge(cJSON_PrintUnformatted(tree));
    for (unsigned round = 0, seed = 1; round < 200; round++) {
        shuffle_keys(tree, &seed);
        verdict shuffled = judge(cJSON_PrintUnformatted(tree));
        assert_true(shuffled.taken && agree(&first, &shuffled));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_default_is_valid_and_the_same_as_nothing),
        cmocka_unit_test(a_range_has_both_its_ends_and_no_more),
        cmocka_unit_test(a_wrong_type_is_refused_where_it_stands),
        cmocka_unit_test(an_edit_is_the_same_as_writing_the_value),
        cmocka_unit_test(the_order_of_keys_changes_no_hash),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
