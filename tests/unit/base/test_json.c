#include "request/json.h"
#include "request_fixtures.h"

/* Parses an exact-size copy, so that a sanitizer sees any read past the end. */
static bool accepts(const char *text, size_t size, const glisk_limits *limits, glisk_error *error)
{
    char *copy = malloc(size ? size : 1);
    memcpy(copy, text, size);
    cJSON *root = json_parse(copy, size, limits, error);
    bool accepted = root != NULL;
    cJSON_Delete(root);
    free(copy);
    return accepted;
}

static void refuses_what_is_not_json(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"", "empty"},
        {"{\r\n  \"é\": 01}", "line 2, column 9: a number cannot have a leading zero"},
        {"[1.]", "column 4: expected a digit"},
        {"[-.5]", "column 3: expected a digit"},
        {"[1e]", "exponent"},
        {"[1,]", "comma"},
        {"{\"a\":1,}", "comma"},
        {"[NaN]", "column 2: JSON has no NaN"},
        {"[-Infinity]", "Infinity"},
        {"```json\n{}", "fence"},
        {"[\x01 1]", "column 2"},
        {"{} x", "column 4: more text"},
        {"{a:1}", "double quotes"},
        {"{'a':1}", "double quotes"},
        {"{“a”:1}", "curly quote"},
        {"{// no\n}", "comments"},
        {"[\"a\tb\"]", "control character"},
        {"[\"a\\u0000b\"]", "\\u0000"},
        {"[\"\\uZZZZ\"]", "hex"},
        {"[\"\\ud83d\"]", "surrogate"},
        {"[\"\\ud83d\\uZ\"]", "surrogate"},
        {"[\"\\ude00\\ud83d\"]", "surrogate"},
        {"[\"C:\\maps\"]", "backslash"},
        {"[\"caf\xe9\"]", "not UTF-8"},
        {"[\"\xc0\xaf\"]", "not UTF-8"},
        {"\xff\xfe{", "UTF-16"},
        {"[0.00000000000000000000000000000000000000000000000000000000000000001]", "63 characters"},
    };
    glisk_limits limits = glisk_limits_default();
    glisk_error error;
    for (size_t i = 0; i < COUNT(cases); i++) {
        assert_false(accepts(cases[i][0], strlen(cases[i][0]), &limits, &error));
        expect_error(&error, GLISK_ERROR_SYNTAX, "", cases[i][1]);
    }
    assert_false(accepts("{\0}\0", 4, &limits, &error));
    expect_error(&error, GLISK_ERROR_SYNTAX, "", "UTF-16");
    assert_false(accepts("{}\0", 3, &limits, &error));
}

static const char sample[] =
    "\xef\xbb\xbf\r\n{\"a\": [-0, 1.5E+3, true, false, null, {}], \"\\ud83d\\ude00\\n\": \"é€😀\", \"\": []}";

static void refuses_every_truncation(void **state)
{
    (void)state;
    glisk_limits limits = glisk_limits_default();
    glisk_error error;
    assert_true(accepts(sample, strlen(sample), &limits, &error));
    for (size_t size = 0; size < strlen(sample); size++) {
        assert_false(accepts(sample, size, &limits, &error));
        expect_error(&error, GLISK_ERROR_SYNTAX, "", "line");
    }
}

/* A cJSON failure after the scan is reported as a lack of memory, so the scan must let no other through. */
static void scan_is_at_least_as_strict_as_cjson(void **state)
{
    (void)state;
    glisk_limits limits = glisk_limits_default();
    for (size_t at = 0; at < strlen(sample); at++) {
        for (int byte = 0; byte < 256; byte++) {
            char changed[sizeof sample];
            memcpy(changed, sample, sizeof sample);
            changed[at] = (char)byte;
            glisk_error error;
            assert_true(accepts(changed, strlen(sample), &limits, &error) || error.code != GLISK_ERROR_MEMORY);
        }
    }
}

static void points_at_duplicates_and_infinities(void **state)
{
    (void)state;
    glisk_error error;
    assert_null(try_parse("{'a/b': [0, {'~k': 1, 'x': 2, '\\u007ek': 3}]}", &error));
    expect_error(&error, GLISK_ERROR_INVALID, "/a~1b/1/~0k", "duplicate");
    assert_null(try_parse("{'a': [1e999]}", &error));
    expect_error(&error, GLISK_ERROR_INVALID, "/a/0", "finite");
}

static void keeps_to_its_limits(void **state)
{
    (void)state;
    glisk_limits limits = glisk_limits_default();
    glisk_error error;
    char deep[2 * JSON_MAX_DEPTH + 2];
    memset(deep, '[', sizeof deep / 2);
    memset(deep + sizeof deep / 2, ']', sizeof deep / 2);
    assert_true(accepts(deep + 1, sizeof deep - 2, &limits, &error));
    assert_false(accepts(deep, sizeof deep, &limits, &error));
    expect_error(&error, GLISK_ERROR_TOO_LARGE, "", "depth");

    limits.json_values = 3;
    limits.body_bytes = 7;
    assert_true(accepts("[1,2]  ", 7, &limits, &error));
    assert_false(accepts("[1,2,3]", 7, &limits, &error));
    expect_error(&error, GLISK_ERROR_TOO_LARGE, "", "json_values");
    assert_false(accepts("[1,2]   ", 8, &limits, &error));
    expect_error(&error, GLISK_ERROR_TOO_LARGE, "", "body_bytes");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(refuses_what_is_not_json),
        cmocka_unit_test(refuses_every_truncation),
        cmocka_unit_test(scan_is_at_least_as_strict_as_cjson),
        cmocka_unit_test(points_at_duplicates_and_infinities),
        cmocka_unit_test(keeps_to_its_limits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
