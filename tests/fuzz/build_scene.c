#include "fuzz.h"
#include "scene/builder/scene_build.h"
#include "scene/camera.h"
#include "scene/describe.h"
#include "scene/probes/auto_probes.h"

static bool all_finite(const float *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!isfinite(numbers[i]))
            return false;
    return true;
}

static void check_mesh(const mesh *m)
{
    for (size_t i = 0; i < 3 * m->triangle_count; i++)
        REQUIRE(m->indices[i] < m->vertex_count);
    for (size_t i = 0; i < m->vertex_count; i++)
        REQUIRE(all_finite(m->vertices[i].position.raw, 3) && all_finite(m->vertices[i].normal.raw, 3));
}

/* What the passes hand to the device without looking at it again. */
static void check_scene(const scene *world)
{
    for (size_t i = 0; i < world->instance_count; i++) {
        const instance *placed = &world->instances[i];
        REQUIRE(placed->mesh < world->mesh_count && placed->material < world->material_count);
        for (size_t column = 0; column < 4; column++)
            REQUIRE(all_finite(placed->transform.raw[column], 4));
    }
    for (size_t i = 0; i < world->mesh_count; i++)
        check_mesh(&world->meshes[i]);
    for (size_t i = 0; i < world->light_count; i++)
        REQUIRE(all_finite(world->lights[i].position.raw, 3) && all_finite(world->lights[i].direction.raw, 3));
}

static bool use_scene(const glisk_request *request, const scene *world, glisk_error *error)
{
    camera eye;
    check_scene(world);
    if (!camera_place(request, world, &eye, error))
        return false;
    double view[16], projection[16];
    camera_matrices(&eye, world, view, projection);
    for (size_t i = 0; i < 16; i++)
        REQUIRE(isfinite(view[i]) && isfinite(projection[i]));

    /* The survey takes far longer than all the rest, so only a request that spells out few bounces gets one. */
    vec3s places[MAX_AUTO_PROBES];
    int count = 0;
    if (request->probe_settings.bounces == 1 && !auto_probes_place(world, places, &count, error))
        return false;
    char *description = scene_describe(request, world, places, count, error);
    bool described = description != NULL;
    free(description);
    return described;
}

static void build(const glisk_request *request, const glisk_limits *limits)
{
    glisk_error error = {0};
    asset_source *source = asset_source_create(NULL, NULL, false, limits, &error);
    asset_cache *cache = asset_cache_create(source, limits);
    REQUIRE(source && cache);
    scene world;
    if (!scene_build(request, limits, cache, &world, &error) || !use_scene(request, &world, &error))
        fuzz_check_refusal(&error);
    scene_release(&world);
    asset_cache_destroy(&cache);
    asset_source_destroy(&source);
}

void fuzz_build_scene(const char *json, size_t size)
{
    glisk_limits limits = fuzz_limits();
    glisk_error error = {0};
    glisk_request *request = glisk_request_parse(json, size, &limits, &error);
    if (!request) {
        fuzz_check_refusal(&error);
        return;
    }
    hasher hash = hasher_begin();
    request_hash(request, ~0U, &hash);
    build(request, &limits);
    glisk_request_destroy(&request);
}
