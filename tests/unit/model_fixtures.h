/* Shared by the tests of models. JSON in them is written with ' for ", and without its outer braces and "asset". */
#ifndef GLISK_TESTS_MODEL_FIXTURES_H
#define GLISK_TESTS_MODEL_FIXTURES_H

#include <math.h>

#include "assets/model/model.h"
#include "request_fixtures.h"

/* Its accessors and views are written as data is added. A zeroed draft is empty. */
typedef struct {
    uint8_t binary[4096];
    char views[4096], accessors[4096];
    size_t size, view_count;
} draft;

typedef struct {
    uint8_t *bytes;
    size_t size;
} blob;

#define APPEND(text, ...) (void)snprintf((text) + strlen(text), sizeof(text) - strlen(text), __VA_ARGS__)
#define ARRAY(type, ...) (const type[]){__VA_ARGS__}, sizeof((const type[]){__VA_ARGS__})
#define FLOATS(file, type, width, ...) add_floats(file, type, width, ARRAY(float, __VA_ARGS__))
#define TRIANGLE 0, 0, 0, 1, 0, 0, 0, 1, 0
#define MESH(primitive) "'meshes': [{'primitives': [{" primitive "}]}]"
#define DRAWN(primitive) "'nodes': [{'mesh': 0}], " MESH(primitive)
#define POSITIONS "'attributes': {'POSITION': 0}"

/* `more` is further members, each after a comma. */
static inline size_t add_view(draft *file, const void *bytes, size_t size, const char *more)
{
    APPEND(file->views, "%s{'buffer': 0, 'byteOffset': %zu, 'byteLength': %zu%s}", file->view_count ? ", " : "",
           file->size, size, more);
    memcpy(file->binary + file->size, bytes, size);
    file->size += (size + 3) / 4 * 4;
    return file->view_count++;
}

static inline void add_accessor(draft *file, const char *members)
{
    APPEND(file->accessors, "%s{%s}", file->accessors[0] ? ", " : "", members);
}

static inline void add_data(draft *file, const void *bytes, size_t size, const char *members)
{
    char all[300];
    (void)snprintf(all, sizeof all, "'bufferView': %zu, %s", add_view(file, bytes, size, ""), members);
    add_accessor(file, all);
}

static inline void add_floats(draft *file, const char *type, size_t width, const float *numbers, size_t size)
{
    char members[100];
    (void)snprintf(members, sizeof members, "'componentType': 5126, 'type': '%s', 'count': %zu", type,
                   size / sizeof(float) / width);
    add_data(file, numbers, size, members);
}

/* A .gltf. The caller frees the bytes, which are also a string. */
static inline blob gltf_of(const char *members)
{
    char *text = NULL;
    assert_true(asprintf(&text, "{'asset': {'version': '2.0'}, %s}", members) > 0);
    blob out = {(uint8_t *)double_quoted(text), strlen(text)};
    free(text);
    return out;
}

static inline blob glb_of(const draft *file, const char *members)
{
    char *all = NULL;
    assert_true(asprintf(&all, "'buffers': [{'byteLength': %zu}], 'bufferViews': [%s], 'accessors': [%s], %s",
                         file->size, file->views, file->accessors, members) > 0);
    blob json = gltf_of(all);
    size_t padded = (json.size + 3) / 4 * 4, size = 28 + padded + file->size;
    uint8_t *bytes = memset(malloc(size), ' ', size);
    memcpy(bytes, (uint32_t[]){0x46546C67, 2, size, padded, 0x4E4F534A}, 20);
    memcpy(bytes + 20, json.bytes, json.size);
    memcpy(bytes + 20 + padded, (uint32_t[]){file->size, 0x004E4942}, 8);
    memcpy(bytes + 28 + padded, file->binary, file->size);
    free(json.bytes);
    free(all);
    return (blob){bytes, size};
}

/* Reads a copy of exactly this size, so that a sanitizer sees any step past its end, and any use of it afterwards. */
static inline model *try_read(const uint8_t *bytes, size_t size, glisk_error *error)
{
    glisk_limits limits = glisk_limits_default();
    uint8_t *copy = memcpy(malloc(size ? size : 1), bytes, size);
    model *read = model_read(&(model_file){copy, size, "it.glb", "/asset", &limits, NULL, NULL}, error);
    free(copy);
    return read;
}

/* These two free the file. */
static inline model *must_read(blob file)
{
    glisk_error error;
    model *read = try_read(file.bytes, file.size, &error);
    free(file.bytes);
    if (!read) {
        fail_msg("%s", error.detail);
        abort();
    }
    return read;
}

static inline void assert_unreadable(blob file, glisk_error_code code, const char *words)
{
    glisk_error error;
    model *read = try_read(file.bytes, file.size, &error);
    free(file.bytes);
    if (read || error.code != code || !strstr(error.detail, words) || !strstr(error.detail, "\"it.glb\""))
        fail_msg("expected \"%s\", got: %s", words, read ? "a model" : error.detail);
    assert_string_equal(error.pointer, "/asset");
    model_destroy(&read);
}

#define assert_about(seen, expected) assert_true(fabs((double)(seen) - (expected)) < 1e-3)
#define assert_xyz(seen, x, y, z)                                                                                      \
    do {                                                                                                               \
        assert_about((seen)[0], x);                                                                                    \
        assert_about((seen)[1], y);                                                                                    \
        assert_about((seen)[2], z);                                                                                    \
    } while (0)

static inline const model_primitive *first_primitive(const model *read)
{
    assert_true(read->mesh_count > 0 && read->meshes[0].primitive_count > 0);
    return read->meshes[0].primitives;
}

static inline const vertex *corner_of(const model_primitive *primitive, size_t corner)
{
    assert_true(corner < 3 * primitive->triangle_count);
    return &primitive->vertices[primitive->indices[corner]];
}

/* Its length is the triangle's area, and it points to the front. */
static inline vec3s area_of(const model_primitive *primitive, size_t triangle)
{
    vec3s a = corner_of(primitive, 3 * triangle)->position, b = corner_of(primitive, 3 * triangle + 1)->position;
    vec3s c = corner_of(primitive, 3 * triangle + 2)->position;
    return glms_vec3_scale(glms_vec3_cross(glms_vec3_sub(b, a), glms_vec3_sub(c, a)), 0.5F);
}

#endif
