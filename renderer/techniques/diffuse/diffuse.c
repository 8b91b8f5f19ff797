#include "techniques/diffuse/diffuse.h"

#include <stdio.h>
#include <stdlib.h>

#include "gpu/program.h"

void diffuse_add(gpu *g, const gpu_scene *s, const probe_tier *probes, const ray_batch *rays, const ray_results *found,
                 const irradiance_grid *light)
{
    program_use(g, "diffuse", hierarchy_macro(probes, rays), screens_macro(s->world), NULL);
    rays_bind(g, s, rays);
    hierarchy_bind(g, probes, rays, found);
    irradiance_grid_bind(g, light);
    uniform_texture(g, "out_ambient", rays->senders->ambient);
    tiles_dispatch(g, &rays->tiles);
}

void diffuse_trace(gpu *g, const gpu_scene *s, const shadow_maps *shadows, const irradiance_cache *cache,
                   const probe_tier *probes, const ray_batch *rays, int count, const extra_rays *extra,
                   const irradiance_grid *light)
{
    char macros[64] = "";
    if (probes && probes->set.count > 0)
        snprintf(macros, sizeof macros, "PROBES,%s", hierarchy_macro(probes, rays));
    world_paths_use(g, "gather", macros, s, shadows, cache, rays);
    if (probes)
        hierarchy_bind(g, probes, rays, &(ray_results){0});
    irradiance_grid_bind(g, light);
    uniform_number(g, "rays_now", count);
    uniform_number(g, "pilot_rays", extra ? extra->pilot : 0);
    uniform_texture(g, "extra_rays", extra ? extra->counts : light->sky);
    tiles_dispatch(g, &rays->tiles);
}

extra_rays diffuse_plan(gpu *g, const gpu_scene *s, const irradiance_cache *cache, const ray_batch *pilot,
                        const irradiance_grid *light)
{
    extra_rays extra = {tile_texture_create(g, GL_RGBA32F, light->sky.width, light->sky.height), .pilot = pilot->count};
    program_use(g, "diffuse_rate", NULL);
    rays_bind(g, s, pilot);
    irradiance_cache_bind(g, cache);
    irradiance_grid_bind(g, light);
    uniform_number(g, "pilot_rays", pilot->count);
    uniform_number(g, "scale", pilot->quality->diffuse_extra);
    uniform_texture(g, "out_rays", extra.counts);
    program_dispatch(g, extra.counts.width, extra.counts.height);
    extra.host = texture_read(g, extra.counts, GL_FLOAT);
    return extra;
}

tile_list extra_rays_tiles(gpu *g, const extra_rays *extra, const irradiance_grid *light, int done)
{
    size_t count = (size_t)extra->counts.width * extra->counts.height;
    uint32_t *marks = gpu_host_memory(g, count, sizeof *marks);
    for (size_t i = 0; marks && i < count; i++)
        marks[i] = extra->host[i].x > (float)done;
    tile_list tiles = tiles_marked(g, light->sky.width, light->sky.height, marks);
    free(marks);
    return tiles;
}

void diffuse_filter(gpu *g, const irradiance_grid *light, const tile_list *points, int rounds)
{
    texture_mark mark = textures_mark(g);
    irradiance_grid sides[2] = {*light, irradiance_grid_renewed(g, *light)};
    program_use(g, "diffuse_filter", NULL);
    for (int round = 0; round < rounds; round++) {
        const irradiance_grid *to = &sides[(round + 1) % 2];
        irradiance_grid_bind(g, &sides[round % 2]);
        uniform_number(g, "stride", 1 << round);
        uniform_texture(g, "out_sky", to->sky);
        uniform_texture(g, "out_bounce", to->bounce);
        uniform_texture(g, "out_moments", to->moments);
        tiles_dispatch(g, points);
    }
    if (rounds % 2) {
        texture_copy(g, sides[1].sky, light->sky);
        texture_copy(g, sides[1].bounce, light->bounce);
        texture_copy(g, sides[1].moments, light->moments);
    }
    textures_release(g, mark);
}

void diffuse_upsample(gpu *g, const gpu_scene *s, const quality *q, const irradiance_grid *light,
                      const gbuffer *surfaces, vec2s jitter, const accumulation *sums)
{
    program_use(g, "upsample", sums ? "PICTURE" : "", sums && sums->cover.id ? "TRANSLUCENT" : "",
                screens_macro(s->world), NULL);
    rays_bind(g, s, &(ray_batch){.senders = surfaces, .quality = q, .count = 1});
    irradiance_grid_bind(g, light);
    uniform_number(g, "world_rays", q->world_rays);
    uniform_pair(g, "jitter", jitter.x, jitter.y);
    uniform_texture(g, "out_ambient", surfaces->ambient);
    if (sums) {
        accumulation_bind(g, sums);
        uniform_number(g, "frames", q->pooled_samples);
        uniform_number(g, "screen_roughness", q->ssr_roughness);
    }
    tiles_dispatch(g, &surfaces->shown);
}
