#include "keys.h"

void key_add_sky(const job *j, hasher *hash)
{
    hasher_add(hash, j->sky_contents, sizeof j->sky_contents);
}

/* As they stand in the scene, since models and skies bring lights too. */
static void add_lights(const job *j, bool with_colors, hasher *hash)
{
    for (size_t i = 0; i < j->lights.count; i++) {
        const light *l = &j->lights.all[i];
        float numbers[] = {(float)l->type, l->shadows, l->range, l->cos_inner, l->cos_outer, l->angular_radius};
        hasher_add(hash, numbers, sizeof numbers);
        hasher_add(hash, &l->position, sizeof l->position);
        hasher_add(hash, &l->direction, sizeof l->direction);
        if (with_colors)
            hasher_add(hash, &l->intensity, sizeof l->intensity);
    }
}

/* Of a material, a shadow depends only on what lets light through, or moves the surface. */
static void add_caster(const scene *world, const instance *placed, hasher *hash)
{
    const material *m = &world->materials[placed->material];
    hasher_add(hash, &placed->flags, sizeof placed->flags);
    hasher_add(hash, &placed->transform, sizeof placed->transform);
    hasher_add(hash, &world->meshes[placed->mesh].key, sizeof(digest));
    if (!(placed->flags & (INSTANCE_BLENDED | INSTANCE_VARIED)))
        return;
    const material_map *map = &m->maps[MAP_BASE_COLOR];
    float numbers[] = {m->alpha_cutoff,    (float)m->alpha_mode, m->transmission,     m->metallic, map->used,
                       (float)map->uv_set, (float)map->wrap[0],  (float)map->wrap[1], map->nearest};
    hasher_add(hash, numbers, sizeof numbers);
    hasher_add(hash, &m->base_color, sizeof m->base_color);
    if (map->used) {
        hasher_add(hash, map->transform, sizeof map->transform);
        hasher_add(hash, &world->images[map->image].key, sizeof(digest));
    }
}

void key_add_casters(const job *j, hasher *hash)
{
    hasher_add(hash, &j->world.instance_count, sizeof j->world.instance_count);
    for (size_t i = 0; i < j->world.instance_count; i++)
        add_caster(&j->world, &j->world.instances[i], hash);
    add_lights(j, false, hash);
    hasher_add(hash, &j->maps.longest_side, sizeof j->maps.longest_side);
}

void key_add_baked(const job *j, hasher *hash)
{
    key_add_sky(j, hash);
    add_lights(j, true, hash);
    hasher_add(hash, &j->world.static_assets, sizeof(digest));
    hasher_add(hash, j->world.origin, sizeof j->world.origin);
    hasher_add(hash, &j->maps.longest_side, sizeof j->maps.longest_side);
    for (size_t i = 0; i < j->world.probe_count && gpu_ok(j->gpu); i++) {
        const asset_ref *map = &j->world.probes[i].spec->map;
        digest content = {0};
        if (map->reference)
            asset_source_identify(j->assets, map, &content, &j->gpu->error);
        hasher_add(hash, &content, sizeof content);
    }
}

void key_add_picture(const job *j, hasher *hash)
{
    key_add_baked(j, hash);
    hasher_add(hash, &j->world.dynamic_assets, sizeof(digest));
    mat4s seen = view_screen_matrix(&(view){.camera = j->eye, .width = 1, .height = 1});
    hasher_add(hash, &seen, sizeof seen);
}
