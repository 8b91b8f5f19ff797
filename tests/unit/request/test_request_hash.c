/* Walks the field table: each row must change the hash of its own bit, and of no other. */
#include "request/field.h"
#include "request_fixtures.h"

/* An item of every variant, and both kinds of probe. */
#define SCENE(flags, more)                                                                                             \
    "{'scene': {'materials': {'m': {'roughness': 0.3}}, 'objects': {" more "'a': {'shape': 'plane', " flags            \
    "'material': 'm'}, 'b': {" flags "'shape': 'box'}, "                                                               \
    "'c': {" flags "'shape': 'cylinder'}, 'd': {" flags "'shape': 'torus'}, "                                          \
    "'e': {" flags "'shape': 'mesh', 'positions': [0,0,0, 1,0,0, 0,1,0]}}, "                                           \
    "'screens': {'a': {}}, "                                                                                           \
    "'lights': {'a': {}, 'b': {'type': 'spot'}, 'c': {'type': 'box'}, 'd': {'type': 'points', 'positions': "           \
    "[0,0,0]}}, "                                                                                                      \
    "'probes': {'a': {'position': [0,0,0], 'radius': 1}, "                                                             \
    "'b': {'min': [-9,-9,-9], 'max': [9,9,9], 'trace_min': [-9,-9,-9], 'trace_max': [9,9,9]}}}}"

/* A model's rows always count as dynamic. */
#define MODEL "'model': {'shape': 'model', 'asset': 'x', 'materials': {'k': {}}, 'nodes': {'k': {}}}, "

/* Every row accepts at least one of these, or of its choices, that differs from what it has. */
static const char *const values[] = {"true",
                                     "false",
                                     "0.25",
                                     "1.5",
                                     "3",
                                     "17",
                                     "m",
                                     "[\"a\"]",
                                     "[\"depth\"]",
                                     "[0.5,0.25,1]",
                                     "[1,2]",
                                     "[0,2,1]",
                                     "[0,0,0,1,1,1]",
                                     "[0,0,1,0,0,1,0,1,1]",
                                     "[1,0,0,0,0,1,0,0,0,0,1,0,1,2,3,1]"};

typedef struct {
    char *json;
    glisk_request *request;
    bool dynamic;
} base_request;

static unsigned changed_bits(const glisk_request *a, const glisk_request *b)
{
    unsigned changed = 0;
    for (unsigned bit = 1; bit < 1U << 16; bit <<= 1) {
        hasher first = hasher_begin(), second = hasher_begin();
        request_hash(a, bit, &first);
        request_hash(b, bit, &second);
        digest one = hasher_end(&first), other = hasher_end(&second);
        changed |= digest_equal(&one, &other) ? 0 : bit;
    }
    return changed;
}

static unsigned changed_by(const base_request *base, const char *pointer, const char *value)
{
    char *assignment;
    assert_true(asprintf(&assignment, "%s=%s", pointer, value) > 0);
    glisk_limits limits = glisk_limits_default();
    glisk_error error;
    char *json = glisk_request_edit(base->json, strlen(base->json), (const char *[]){assignment}, 1, &limits, &error);
    assert_non_null(json);
    glisk_request *request = glisk_request_parse(json, strlen(json), &limits, &error);
    unsigned changed = request ? changed_bits(base->request, request) : 0;
    glisk_request_destroy(&request);
    free(json);
    free(assignment);
    return changed;
}

static unsigned changed_by_any(const base_request *base, const field *row, const char *object)
{
    char pointer[400];
    (void)snprintf(pointer, sizeof pointer, "%s/%s", object, row->name);
    unsigned changed = 0;
    for (size_t i = 0; i < COUNT(values); i++)
        changed |= changed_by(base, pointer, values[i]);
    for (size_t i = 0; row->choices && row->choices[i]; i++)
        changed |= changed_by(base, pointer, row->choices[i]);
    return changed;
}

static void check_row(const base_request *base, const field *row, const char *parent, const cJSON *collection)
{
    unsigned changed = collection ? 0 : changed_by_any(base, row, parent);
    for (const cJSON *item = collection ? collection->child : NULL; item; item = item->next) {
        char object[300];
        (void)snprintf(object, sizeof object, "%s/%s", parent, item->string);
        changed |= changed_by_any(base, row, object);
    }
    unsigned shapes = READS_STATIC_SHAPES | READS_DYNAMIC_SHAPES, expected = row->reads;
    if (base->dynamic && (expected & (READS_STATIC_SHAPES | READS_STATIC_MATERIALS)))
        expected = expected == READS_STATIC_SHAPES ? READS_DYNAMIC_SHAPES : READS_DYNAMIC_MATERIALS;
    if (strcmp(row->name, "dynamic") == 0 && row->type == &field_flag)
        expected = shapes | READS_STATIC_MATERIALS | READS_DYNAMIC_MATERIALS;
    /* Only whether an asset is given is hashed here. */
    if ((row->type == &field_choice && !row->choices[1]) || (row->type == &field_asset && row->required))
        expected = 0;
    if (changed != expected)
        fail_msg("%s/%s changes the bits %#x, not %#x", parent, row->name, changed, expected);
    if (!row->reads && strcmp(row->name, "cache") != 0 && strcmp(row->name, "repeat") != 0 &&
        strcmp(row->name, "version") != 0)
        assert_string_equal(row->name, "$schema");
}

/* Intrinsics come whole or not at all, and rule out other rows, so they have a base of their own. */
static void check_calibrated(const field_group *group, const char *pointer)
{
    const char *text = "{'scene': {'camera': {'intrinsics': {'fx': 9, 'fy': 9, 'cx': 9, 'cy': 9}}}}";
    base_request base = {double_quoted(text), must_parse(text), false};
    for (const field *row = group->rows; row->name; row++)
        check_row(&base, row, pointer, NULL);
    glisk_request_destroy(&base.request);
    free(base.json);
}

static void check_group(const base_request *base, const field_group *group, const char *pointer, const cJSON *json)
{
    for (const field *row = group->rows; row->name; row++) {
        bool of_model = row->only == ONLY(SHAPE_MODEL);
        const char *item = of_model ? "/model" : group->size && row->type == &field_section ? "/a" : "";
        const cJSON *owner = *item ? cJSON_GetObjectItemCaseSensitive(json, item + 1) : json;
        char inner[200];
        (void)snprintf(inner, sizeof inner, "%s%s/%s", pointer, item, row->name);
        if (of_model && !owner)
            continue;
        if (row->type == &field_section && row->given_offset)
            check_calibrated(row->group, inner);
        else if (row->type == &field_section || row->type == &field_collection)
            check_group(base, row->group, inner, cJSON_GetObjectItemCaseSensitive(owner, row->name));
        else
            check_row(base, row, pointer, group->size ? json : NULL);
    }
}

static void every_row_changes_its_own_bit(void **state)
{
    (void)state;
    for (int dynamic = 0; dynamic < 2; dynamic++) {
        const char *text = dynamic ? SCENE("'dynamic': true, ", MODEL) : SCENE("", "");
        base_request base = {double_quoted(text), must_parse(text), dynamic};
        cJSON *json = cJSON_Parse(base.json);
        check_group(&base, &request_group, "", json);
        cJSON_Delete(json);
        glisk_request_destroy(&base.request);
        free(base.json);
    }
}

static void expect_difference(const char *first, const char *second, unsigned bits)
{
    glisk_request *a = must_parse(first), *b = must_parse(second);
    assert_int_equal(changed_bits(a, b), bits);
    glisk_request_destroy(&a);
    glisk_request_destroy(&b);
}

static void only_what_is_drawn_counts(void **state)
{
    (void)state;
    const char *box = "{'scene': {'objects': {'b': {'shape': 'box'}}}}";
    expect_difference(box,
                      "{'scene': {'materials': {'m': {'metallic': 1}}, 'objects': {'b': {'shape': 'box'},"
                      " 'a': {'shape': 'sphere', 'dynamic': true, 'material': 'm'}}}}",
                      READS_DYNAMIC_SHAPES | READS_DYNAMIC_MATERIALS | READS_DISPLAY);
    expect_difference(box,
                      "{'scene': {'materials': {'plain': {}, 'unused': {'metallic': 1}},"
                      " 'objects': {'b': {'material': 'plain', 'position': [-0.0, 0, 0], 'shape': 'box'}}}}",
                      0);
    expect_difference("{'scene': {'lights': {'a': {'intensity': 2}, 'b': {}}}}",
                      "{'scene': {'lights': {'b': {}, 'a': {'intensity': 2}}}}", 0);
    expect_difference("{'shading_environment': {'global': {'map': 'a.hdr'}}}",
                      "{'shading_environment': {'global': {'map': 'b.hdr'}}}", 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_row_changes_its_own_bit),
        cmocka_unit_test(only_what_is_drawn_counts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
