#include "techniques/reflections/world_rays.h"

static void results_bind(gpu *g, const ray_results *out, texture blocked_pixels)
{
    uniform_texture(g, "out_light", out->light);
    uniform_texture(g, "out_rest", out->rest);
    uniform_texture(g, "blocked_pixels", blocked_pixels);
}

ray_results world_rays_trace(gpu *g, const gpu_scene *s, const shadow_maps *shadows, const irradiance_cache *cache,
                             const ray_batch *rays, const ray_results *found)
{
    int width = rays->senders->width, height = rays->senders->height;
    ray_results out = ray_results_create(g, width, height);
    texture_mark mark = textures_mark(g);
    texture blocked_pixels = tile_texture_create(g, GL_R32UI, width, height);
    texture_clear(g, blocked_pixels);

    bool first = rays->screened.id && rays->index == 0;
    if (first)
        texture_clear(g, rays->screened);
    program_use(g, "world_occlusion", bvh_macro(&s->tlas), maps_macro(&s->maps), NULL);
    rays_bind(g, s, rays);
    ray_results_bind(g, found, rays->senders);
    uniform_number(g, "marks_screened", first);
    uniform_number(g, "only_screened", rays->screened.id && !first);
    uniform_texture(g, "screened",
                    rays->screened.id ? rays->screened : tile_texture_create(g, GL_RGBA8, width, height));
    results_bind(g, &out, blocked_pixels);
    tile_list blocked = tiles_marked(g, width, height, tiles_dispatch_marking(g, &rays->tiles));

    blocked.half_rate = true; /* eight threads to a tile */
    world_paths_use(g, "world_rays", "", s, shadows, cache, rays);
    maps_bind(g, &s->maps, rays->quality->samples);
    results_bind(g, &out, blocked_pixels);
    tiles_dispatch(g, &blocked);
    textures_release(g, mark);
    out.valid = true;
    out.trust = 1;
    return out;
}
