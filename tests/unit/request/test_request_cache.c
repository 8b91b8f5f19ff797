/* A request that borrows its objects must be what it would be if it were parsed alone. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include <cmocka.h>

#include "request/request.h"

enum { BOXES = 200 };

/* `scene` and `rest` are further members of the scene and of the request, each with its comma. */
static char *crowd(const char *scene, const char *last_box, const char *rest)
{
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    fprintf(out, "{%s \"scene\": {%s \"objects\": {", rest, scene);
    for (int i = 0; i < BOXES; i++)
        fprintf(out, "\"b%03d\": {\"shape\": \"box\", \"position\": [%d, 0, 0]}, ", i, i);
    fprintf(out, "\"last\": {%s \"shape\": \"box\"}}}}", last_box);
    fclose(out);
    return text;
}

static digest digest_of_request(const glisk_request *request)
{
    hasher hash = hasher_begin();
    request_hash(request, ~0U, &hash);
    return hasher_end(&hash);
}

/* Parses with and without the cache, and expects the same request or the same error. */
static glisk_request *parse(glisk_request_cache *cache, const char *scene, const char *last_box, const char *rest)
{
    char *text = crowd(scene, last_box, rest);
    glisk_limits limits = glisk_limits_default();
    glisk_error error = {0}, expected = {0};
    glisk_request *request = glisk_request_parse_cached(cache, text, strlen(text), &limits, &error);
    glisk_request *alone = glisk_request_parse(text, strlen(text), &limits, &expected);
    memset(text, 0, strlen(text));
    free(text);
    assert_int_equal(request != NULL, alone != NULL);
    assert_string_equal(error.pointer, expected.pointer);
    assert_string_equal(error.detail, expected.detail);
    if (alone)
        assert_memory_equal(digest_of_request(request).bytes, digest_of_request(alone).bytes, sizeof(digest));
    glisk_request_destroy(&alone);
    return request;
}

#define RED "\"materials\": {\"m\": {\"base_color\": [1, 0, 0]}},"
#define BLUE "\"materials\": {\"m\": {\"base_color\": [0, 0, 1]}},"
#define PAINTED "\"material\": \"m\","

static void another_view_shares_the_objects_and_outlives_their_owner(void **state)
{
    (void)state;
    glisk_request_cache *cache = glisk_request_cache_create();
    glisk_request *first = parse(cache, RED, PAINTED, "");
    glisk_request *second =
        parse(cache, "\"camera\": {\"frame\": [\"b007\"]}," RED, PAINTED, "\"output\": {\"seed\": 7},");
    assert_ptr_equal(second->objects, first->objects);
    glisk_request_destroy(&first);
    glisk_request_cache_destroy(&cache);
    assert_int_equal(second->output.seed, 7);
    assert_int_equal(second->object_count, BOXES + 1);
    assert_string_equal(second->objects[7].name, "b007");
    assert_false(object_names_material(second, &second->objects[7]));
    assert_true(object_names_material(second, &second->objects[BOXES]));
    assert_true(second->objects[BOXES].material->base_color[0] == 1);
    glisk_request_destroy(&second);
}

static void other_objects_or_materials_are_read_anew(void **state)
{
    (void)state;
    static const char *const changes[][2] = {
        {RED, PAINTED},
        {BLUE, PAINTED},
        {BLUE, PAINTED "\"size\": 2,"},
        {"\"m\\u0061terials\": {\"m\": {\"roughness\": 0.1}},", PAINTED},
        {"\"m\\u0061terials\": {\"m\": {\"roughness\": 0.2}},", PAINTED},
    };
    glisk_request_cache *cache = glisk_request_cache_create();
    for (size_t i = 0; i < sizeof changes / sizeof *changes; i++) {
        glisk_request *request = parse(cache, changes[i][0], changes[i][1], "");
        assert_null(request->lender);
        glisk_request_destroy(&request);
    }
    glisk_request_cache_destroy(&cache);
}

static void faults_beside_known_objects_are_still_found(void **state)
{
    (void)state;
    static const char *const faults[][2] = {
        {"\"materials\": 5,", ""},
        {"\"m\\u0061terials\": {\"m\": {\"roughness\": 9}},", ""},
        {"\"objects\": {},", ""},
        {"\"camera\": {\"frame\": [\"nobody\"]},", ""},
        {"", "\"output\": {\"width\": 0},"},
        {"", "\"output\": {\"width\": 01},"},
    };
    glisk_request_cache *cache = glisk_request_cache_create();
    glisk_request *sound = parse(cache, "", "", "");
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++)
        assert_null(parse(cache, faults[i][0], "", faults[i][1]));
    glisk_request_destroy(&sound);
    glisk_request_cache_destroy(&cache);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(another_view_shares_the_objects_and_outlives_their_owner),
        cmocka_unit_test(other_objects_or_materials_are_read_anew),
        cmocka_unit_test(faults_beside_known_objects_are_still_found),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
