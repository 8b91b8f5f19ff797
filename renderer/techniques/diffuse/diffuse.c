#include "techniques/diffuse/diffuse.h"

#include <stdio.h>

#include "gpu/program.h"

void diffuse_add(gpu *g, const gpu_scene *s, const probe_tier *probes, const ray_batch *rays, const ray_results *found,
                 const irradiance_grid *light)
{
    program_use(g, "diffuse", hierarchy_macro(probes, rays), screens_macro(s->world),
                dynamic_macro(s->world, probes, found), NULL);
    rays_bind(g, s, rays);
    hierarchy_bind(g, probes, rays, found);
    irradiance_grid_bind(g, light);
    uniform_texture(g, "ambient", rays->senders->ambient);
    tiles_dispatch(g, &rays->tiles);
}

static void means_bind_output(gpu *g, const irradiance_grid *light)
{
    uniform_texture(g, "out_sky", light->sky);
    uniform_texture(g, "out_bounce", light->bounce);
    uniform_texture(g, "out_moments", light->moments);
}

void diffuse_trace(gpu *g, const gpu_scene *s, const shadow_maps *shadows, const irradiance_cache *cache,
                   const probe_tier *probes, const ray_batch *rays, int count, const ray_plan *plan,
                   const irradiance_grid *light)
{
    char macros[64] = "";
    if (probes && probes->set.count > 0)
        snprintf(macros, sizeof macros, "PROBES,%s", hierarchy_macro(probes, rays));
    world_paths_use(g, "gather", rays->sampled_sky ? "SKY_MAP" : macros, s, shadows, cache, rays);
    if (probes)
        hierarchy_bind(g, probes, rays, &(ray_results){0});
    irradiance_grid_bind(g, light);
    uniform_number(g, "rays_now", count);
    uniform_number(g, "planned", plan != NULL);
    uniform_number(g, "pilot_rays",
                   plan && plan->pilot.tiles.half_rate == rays->tiles.half_rate ? plan->pilot.count : 0);
    uniform_texture(g, "planned_rays", plan ? plan->counts : light->position);
    means_bind_output(g, light);
    tiles_dispatch(g, &rays->tiles);
}

ray_plan diffuse_plan(gpu *g, const gpu_scene *s, const irradiance_cache *cache, const ray_batch *pilot,
                      const irradiance_grid *light)
{
    ray_plan plan = {tile_texture_create(g, GL_RGBA32F, light->sky.width, light->sky.height), .pilot = *pilot};
    /* A point's error is below 1.8, and a tile at half rate wants no more rays than the pilot sent. */
    plan.most[0] = 1 << (int)round(log2(fmax(1.5 * pilot->quality->diffuse_extra, fmax(pilot->count, 2))));
    plan.most[1] = pilot->tiles.half_rate ? 4 * pilot->count : 0;
    program_use(g, "diffuse_rate", NULL);
    uniform_pair(g, "most_rays", plan.most[0], plan.most[1]);
    rays_bind(g, s, pilot);
    irradiance_cache_bind(g, cache);
    irradiance_grid_bind(g, light);
    uniform_number(g, "pilot_rays", pilot->count);
    uniform_number(g, "half_rate", pilot->tiles.half_rate);
    uniform_number(g, "scale", pilot->quality->diffuse_extra);
    uniform_texture(g, "out_rays", plan.counts);
    program_dispatch(g, plan.counts.width, plan.counts.height);
    return plan;
}

tile_list ray_plan_tiles(gpu *g, const ray_plan *plan, bool half_rate, int done)
{
    const float least[] = {(float)done, half_rate ? -1 : 0, half_rate ? 0 : -1, -1};
    tile_list tiles = tiles_above(g, plan->pilot.tiles.width, plan->pilot.tiles.height, plan->counts, least);
    tiles.half_rate = half_rate;
    return tiles;
}

static void means_copy(gpu *g, const irradiance_grid *from, const irradiance_grid *to)
{
    texture_copy(g, from->sky, to->sky);
    texture_copy(g, from->bounce, to->bounce);
    texture_copy(g, from->moments, to->moments);
}

void diffuse_filter(gpu *g, const irradiance_grid *light, const ray_tiles *points, int rounds)
{
    texture_mark mark = textures_mark(g);
    irradiance_grid sides[2] = {*light, irradiance_grid_renewed(g, *light)};
    if (points->sparse.most > 0)
        means_copy(g, &sides[0], &sides[1]);
    program_use(g, "diffuse_filter", NULL);
    for (int round = 0; round < rounds; round++) {
        irradiance_grid_bind(g, &sides[round % 2]);
        means_bind_output(g, &sides[(round + 1) % 2]);
        uniform_number(g, "catchers", light->catchers);
        uniform_number(g, "stride", 1 << round);
        tiles_dispatch(g, &points->dense);
        if (round > 0)
            tiles_dispatch(g, &points->sparse);
    }
    if (rounds % 2)
        means_copy(g, &sides[1], light);
    textures_release(g, mark);
}

void diffuse_upsample(gpu *g, const gpu_scene *s, const quality *q, const irradiance_grid *light,
                      const gbuffer *surfaces, vec2s jitter, const accumulation *sums)
{
    program_use(g, "upsample", sums ? "PICTURE" : "", sums && sums->cover.id ? "TRANSLUCENT" : "",
                screens_macro(s->world), NULL);
    rays_bind(g, s, &(ray_batch){.senders = surfaces, .quality = q, .diffuse = true, .count = 1});
    irradiance_grid_bind(g, light);
    uniform_number(g, "world_rays", q->world_rays);
    uniform_pair(g, "jitter", jitter.x, jitter.y);
    uniform_pair(g, "whole_corner", surfaces->whole.x, surfaces->whole.y);
    uniform_pair(g, "whole_size", surfaces->whole.width, surfaces->whole.height);
    uniform_texture(g, "out_ambient", surfaces->ambient);
    if (sums) {
        accumulation_bind(g, sums);
        uniform_number(g, "backdrop", q->backdrop);
        uniform_number(g, "frames", q->pooled_samples);
        uniform_number(g, "screen_roughness", q->ssr_roughness);
    }
    tiles_dispatch(g, &surfaces->shown);
}
