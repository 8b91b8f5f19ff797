#include "resources/world_paths.h"

void world_paths_use(gpu *g, const char *program, const char *macros, const gpu_scene *s, const shadow_maps *shadows,
                     const irradiance_cache *cache, const ray_batch *rays)
{
    bool translucent = scene_has(s->world, INSTANCE_BLENDED);
    program_use(g, program, macros, materials_macro(s->world, (selection){0}), translucent ? "TRANSLUCENT" : "",
                screens_macro(s->world), bvh_macro(&s->tlas), maps_macro(&s->maps),
                lighting_macros(&s->lights, shadows).text, s->lights.any_shadowed ? "SHADOW_RAYS" : "", NULL);
    rays_bind(g, s, rays);
    shadow_maps_bind(g, shadows, 1, rays->index, rays->count, rays->quality->frame);
    irradiance_cache_bind(g, cache);
}
