#include "techniques/reflections/world_rays.h"

ray_results world_rays_trace(gpu *g, const gpu_scene *s, const shadow_maps *shadows, const irradiance_cache *cache,
                             const ray_batch *rays, const ray_results *found)
{
    ray_results out = ray_results_create(g, rays->senders->width, rays->senders->height);
    world_paths_use(g, "world_rays", "", s, shadows, cache, rays);
    ray_results_bind(g, found, rays->senders);
    maps_bind(g, &s->maps, rays->quality->samples);
    uniform_texture(g, "out_light", out.light);
    uniform_texture(g, "out_rest", out.rest);
    tiles_dispatch(g, &rays->tiles);
    out.valid = true;
    out.trust = 1;
    return out;
}
