#include "pipeline/keys.h"

#include "gpu_scene/screens.h"

void key_add_sky(const job *j, hasher *hash)
{
    hasher_add(hash, j->sky_contents, sizeof j->sky_contents);
}

void key_add_objects(const job *j, hasher *hash)
{
    hasher_add(hash, &j->world.static_assets, sizeof(digest));
    hasher_add(hash, &j->world.dynamic_assets, sizeof(digest));
}

/* A solid that holds a light is a room, and gets automatic probes. */
void key_add_captured(const job *j, hasher *hash)
{
    key_add_lights(j, false, hash);
    hasher_add(hash, &j->world.static_assets, sizeof(digest));
    hasher_add(hash, j->world.origin, sizeof j->world.origin);
    for (size_t i = 0; i < j->world.probe_count && gpu_ok(j->gpu); i++) {
        const asset_ref *map = &j->world.probes[i].spec->map;
        digest content = {0};
        if (map->reference)
            asset_source_identify(j->assets, map, &content, &j->gpu->error);
        hasher_add(hash, &content, sizeof content);
    }
}

void key_add_baked(const job *j, hasher *hash)
{
    key_add_captured(j, hash);
    key_add_sky(j, hash);
    key_add_lights(j, true, hash);
    frames_hash(j, hash);
}

void key_add_picture(const job *j, hasher *hash)
{
    key_add_baked(j, hash);
    key_add_objects(j, hash);
    mat4s seen = view_screen_matrix(&(view){.camera = j->eye, .width = 1, .height = 1});
    hasher_add(hash, &seen, sizeof seen);
}
