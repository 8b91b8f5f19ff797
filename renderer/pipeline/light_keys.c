#include "pipeline/light_keys.h"

/* As they stand in the scene, since models and skies bring lights too. */
void key_add_lights(const job *j, bool with_colors, hasher *hash)
{
    for (size_t i = 0; i < j->lights.count; i++) {
        const light *l = &j->lights.all[i];
        float numbers[] = {(float)l->type, l->shadows, l->range, l->cos_inner, l->cos_outer, l->angular_radius};
        hasher_add(hash, numbers, sizeof numbers);
        hasher_add(hash, &l->position, sizeof l->position);
        hasher_add(hash, &l->direction, sizeof l->direction);
        hasher_add(hash, &l->across, sizeof l->across);
        hasher_add(hash, &l->size, sizeof l->size);
        if (with_colors)
            hasher_add(hash, &l->intensity, sizeof l->intensity);
    }
}

void key_add_light_grid(const job *j, hasher *hash)
{
    key_add_lights(j, true, hash);
    hasher_add(hash, j->world.origin, sizeof j->world.origin);
}

/* Of a material, a shadow depends only on what lets light through, or moves the surface. */
static void add_caster(const scene *world, const instance *placed, hasher *hash)
{
    const material *m = &world->materials[placed->material];
    hasher_add(hash, &placed->flags, sizeof placed->flags);
    hasher_add(hash, &placed->transform, sizeof placed->transform);
    hasher_add(hash, &world->meshes[placed->mesh].key, sizeof(digest));
    if (!(placed->flags & (INSTANCE_BLENDED | INSTANCE_ALPHA_VARIES)))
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
    key_add_lights(j, false, hash);
}
