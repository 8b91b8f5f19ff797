#include "scene/builder/scene_build.h"

#include <stdio.h>

#include "base/list.h"
#include "base/text.h"
#include "scene/builder/builder.h"

/* Squares of distances must fit a float. */
static const float MAX_REACH = 1e18f;

static bool check_reach(const glisk_request *request, const scene *world, glisk_error *error)
{
    for (size_t i = 0; i < world->instance_count; i++) {
        const instance *placed = &world->instances[i];
        if (glms_vec3_min(placed->box.min) >= -MAX_REACH && glms_vec3_max(placed->box.max) <= MAX_REACH)
            continue;
        return glisk_error_set(error, GLISK_ERROR_INVALID, "/scene/objects",
                               "the object \"%s\" reaches more than %g metres from the middle of the scene",
                               scene_object_name(request, placed->object_id), MAX_REACH);
    }
    return true;
}

static bool add_warning(builder *b, const asset_ref *asset, const char *sentence)
{
    enum { WARNING_BYTES = 1000 };
    char whole[1024], *kept = arena_allocate(&b->world->memory, WARNING_BYTES, 1);
    (void)snprintf(whole, sizeof whole, "\"%.300s\": %s", asset_label(asset), sentence);
    if (kept)
        text_copy(kept, WARNING_BYTES, whole);
    return (kept && LIST_APPEND(b->world->warnings, b->world->warning_count, kept)) || builder_fail_memory(b);
}

/* Once for each file, however many objects show it. */
static bool gather_warnings(builder *b)
{
    for (size_t i = 0; i < b->assets.count; i++) {
        const asset_entry *file = b->assets.entries[i];
        for (size_t k = 0; file->model && k < file->model->warning_count; k++)
            if (!add_warning(b, file->named, file->model->warnings[k]))
                return false;
    }
    return true;
}

bool scene_build(const glisk_request *request, const glisk_limits *limits, asset_cache *decoded, scene *out,
                 glisk_error *error)
{
    *out = (scene){0};
    builder b = {request, limits, decoded, error, out, .assets = {.cache = decoded, .error = error}};
    bool built = asset_set_open(&b.assets, request) && instances_build(&b) && check_reach(request, out, error) &&
                 screens_build(&b) && lights_build(&b) && lod_choose(&b) && probe_volumes_build(&b) &&
                 gather_warnings(&b);
    out->files = built ? asset_set_describe(&b.assets) : NULL;
    built = built && (out->files || builder_fail_memory(&b));
    asset_set_release(&b.assets);
    arena_free(&b.scratch);
    free(b.parts);
    free(b.material_infos);
    digest_map_release(&b.mesh_places);
    digest_map_release(&b.material_places);
    digest_map_release(&b.image_places);
    if (!built)
        scene_release(out);
    return built;
}
