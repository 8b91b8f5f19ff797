/* A library folder and a cache for each test, and scenes built from requests that name its files. */
#ifndef GLISK_TESTS_ASSET_FIXTURES_H
#define GLISK_TESTS_ASSET_FIXTURES_H

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "request_fixtures.h"
#include "scene_fixtures.h"

#define WITH_LIBRARY(test) cmocka_unit_test_setup_teardown(test, library_open_empty, library_remove)

typedef struct {
    char folder[64];
    glisk_limits limits;
    asset_source *source;
    asset_cache *cache;
    glisk_request *request;
    scene world;
    glisk_error error;
} test_library;

static inline int library_open_empty(void **state)
{
    test_library *library = calloc(1, sizeof *library);
    *library = (test_library){.folder = "/tmp/glisk-test-XXXXXX", .limits = glisk_limits_default()};
    assert_non_null(mkdtemp(library->folder));
    library->source = asset_source_create(library->folder, NULL, false, &library->limits, &library->error);
    library->cache = asset_cache_create(library->source, &library->limits);
    *state = library;
    return 0;
}

static inline int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

static inline int library_remove(void **state)
{
    test_library *library = *state;
    scene_release(&library->world);
    glisk_request_destroy(&library->request);
    asset_cache_destroy(&library->cache);
    asset_source_destroy(&library->source);
    int failed = nftw(library->folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    free(library);
    return failed;
}

/* The name may start with one folder. */
static inline void library_put(const test_library *library, const char *name, const void *bytes, size_t size)
{
    char path[200];
    (void)snprintf(path, sizeof path, "%s/%s", library->folder, name);
    char *slash = strrchr(path, '/');
    *slash = '\0';
    mkdir(path, 0700);
    *slash = '/';
    FILE *file = fopen(path, "wb");
    assert_int_equal(fwrite(bytes, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
}

static inline void library_put_json(const test_library *library, const char *name, const char *json)
{
    char *text = double_quoted(json);
    library_put(library, name, text, strlen(text));
    free(text);
}

/* A TGA of one row of grey texels. */
static inline void library_put_greys(const test_library *library, const char *name, const uint8_t *greys, uint8_t count,
                                     uint8_t alpha)
{
    uint8_t file[18 + 4 * 255] = {[2] = 2, [12] = count, [14] = 1, [16] = 32, [17] = 0x28};
    for (size_t i = 0; i < count; i++)
        memcpy(file + 18 + 4 * i, (uint8_t[]){greys[i], greys[i], greys[i], alpha}, 4);
    library_put(library, name, file, 18 + 4 * (size_t)count);
}

/* `members` are those of /scene. The scene before is released. */
static inline bool library_try(test_library *library, const char *members)
{
    scene_release(&library->world);
    glisk_request_destroy(&library->request);
    char json[4096];
    (void)snprintf(json, sizeof json, "{'scene': {%s}}", members);
    char *text = double_quoted(json);
    library->request = glisk_request_parse(text, strlen(text), &library->limits, &library->error);
    free(text);
    return library->request &&
           scene_build(library->request, &library->limits, library->cache, &library->world, &library->error);
}

static inline const scene *library_scene(test_library *library, const char *members)
{
    if (!library_try(library, members))
        fail_msg("%s: %s", library->error.pointer, library->error.detail);
    return &library->world;
}

static inline void library_refuses(test_library *library, const char *members, const char *pointer, const char *words)
{
    assert_false(library_try(library, members));
    assert_string_equal(library->error.pointer, pointer);
    if (!strstr(library->error.detail, words))
        fail_msg("\"%s\" lacks \"%s\"", library->error.detail, words);
}

static inline vec3s in_world(const scene *world, vec3s point)
{
    return dvec3_narrow(dvec3_add(dvec3_load(world->origin), dvec3_widen(point)));
}

static inline const material *look_of(const scene *world, size_t instance_index)
{
    return &world->materials[world->instances[instance_index].material];
}

#endif
