#include "pipeline/gather.h"

#include "resources/hiz.h"
#include "tables/geometry.h"
#include "techniques/diffuse/diffuse.h"
#include "techniques/direct/area_lights.h"
#include "techniques/direct/lighting.h"
#include "techniques/reflections/ssr.h"

enum { SCREEN_FILTER_ROUNDS = 2, TRACED_AT_ONCE = 8 };

/* In a small picture the filter would reach across real changes in the screens' light, so more rays take its place. */
enum { FEW_PIXELS = 160 * 160, UNFILTERED_RAYS = 8 };

static bool any_screen_uses(const scene *world, diffuse_model_kind model)
{
    for (size_t i = 0; i < world->screen_count; i++)
        if (world->screens[i].spec->diffuse_model == model)
            return true;
    return false;
}

void gather_screens(gpu *g, const gpu_scene *s, ray_batch rays, size_t pixels, const irradiance_grid *light)
{
    texture_mark mark = textures_mark(g);
    irradiance_grid own = irradiance_grid_renewed(g, *light);
    if (any_screen_uses(s->world, DIFFUSE_AREA)) {
        rays.count *= pixels > FEW_PIXELS ? 1 : UNFILTERED_RAYS;
        screens_sample_diffuse(g, s, rays, &own);
        if (pixels > FEW_PIXELS)
            diffuse_filter(g, &own, &(ray_tiles){.dense = rays.tiles}, SCREEN_FILTER_ROUNDS);
    }
    if (any_screen_uses(s->world, DIFFUSE_EMITTER_UV))
        screens_add_emitter_uv(g, s, &rays, &own);
    texture_copy(g, own.bounce, light->screens);
    textures_release(g, mark);
}

static void add_rays(const light_transport *t, ray_batch rays, const screen_source *marched,
                     const irradiance_grid *light)
{
    gpu *g = t->gpu;
    for (rays.index = 0; rays.index < rays.count && gpu_ok(g); rays.index++) {
        texture_mark mark = textures_mark(g);
        /* Light samples are the less noisy kind, so one serves two rounds. */
        if (rays.sampled_emitters && rays.index % 2 == 0) {
            ray_batch halved = rays;
            halved.index /= 2;
            halved.count = (rays.count + 1) / 2;
            emitters_sample(g, t->scene, &halved, 1);
        }
        ray_results found = ray_results_create(g, rays.senders->width, rays.senders->height);
        if (marched)
            ssr_trace(g, t->scene, &rays, marched, NULL, *t->ssr, &found);
        diffuse_add(g, t->scene, t->probes, &rays, &found, light);
        textures_release(g, mark);
    }
}

static void trace_batch(const light_transport *t, const ray_batch *rays, int count, const ray_plan *plan,
                        const irradiance_grid *light)
{
    if (rays->sampled_emitters) {
        ray_batch samples = *rays;
        samples.seed += plan ? 1 : 0;
        samples.index = rays->index / TRACED_AT_ONCE;
        samples.count = (rays->count - 1) / TRACED_AT_ONCE + 1;
        emitters_sample(t->gpu, t->scene, &samples, count > 4 ? 4 : 2);
    }
    diffuse_trace(t->gpu, t->scene, t->shadows, &t->cache, t->probes, rays, count, plan, light);
}

ray_tiles gather_traced(const light_transport *t, ray_batch rays, const irradiance_grid *light)
{
    gpu *g = t->gpu;
    rays.tiles.half_rate = t->quality->diffuse_half_rate;
    for (; rays.index < rays.count && gpu_ok(g); rays.index += TRACED_AT_ONCE)
        trace_batch(t, &rays, (int)fmin(rays.count - rays.index, TRACED_AT_ONCE), NULL, light);
    if (t->quality->diffuse_extra == 0)
        return (ray_tiles){.dense = rays.tiles};
    ray_plan plan = diffuse_plan(g, t->scene, &t->cache, &rays, light);
    rays.count *= 2;
    for (int half_rate = 0; half_rate < 2; half_rate++) {
        bool finished = false;
        for (rays.index = 0; rays.index < plan.most[half_rate] && !finished && gpu_ok(g);
             rays.index += TRACED_AT_ONCE) {
            texture_mark mark = textures_mark(g);
            rays.tiles = ray_plan_tiles(g, &plan, half_rate, rays.index);
            trace_batch(t, &rays, TRACED_AT_ONCE, &plan, light);
            finished = tiles_known_empty(g, &rays.tiles);
            textures_release(g, mark);
        }
    }
    ray_tiles all = {.dense = ray_plan_tiles(g, &plan, false, -1)};
    if (plan.most[1] > 0)
        all.sparse = ray_plan_tiles(g, &plan, true, -1);
    return all;
}

static void gather_at(const light_transport *t, size_t pixels, const screen_source *points, const screen_source *behind,
                      const irradiance_grid *light)
{
    gpu *g = t->gpu;
    const quality *q = t->quality;
    const gbuffer *surfaces = &points->surfaces;
    texture_mark mark = textures_mark(g);
    ray_batch rays = {surfaces,
                      surfaces->shown,
                      q,
                      .diffuse = true,
                      .sampled_emitters = tiers_sample_emitters(t),
                      .sampled_sky = q->world_rays && tiers_sample_sky(t, SKY_DIFFUSE),
                      .sampled_light = texture_create(g, GL_RGBA32F, surfaces->width, surfaces->height),
                      .seed = ~q->seed,
                      .count = q->diffuse_rays};
    if (t->scene->world->screen_count > 0)
        gather_screens(g, t->scene, rays, pixels, light);
    if (q->diffuse_ssr && !behind) {
        /* The surfaces that rays hit on the screen need some ambient light of their own to begin with. */
        lighting_run(g, t->scene, t->shadows, surfaces, NULL, 0);
        hiz_build(g, surfaces);
        rays.count = 1;
        add_rays(t, rays, NULL, light);
    }
    rays.seed = q->seed;
    rays.count = q->diffuse_rays;
    ray_tiles tiles = {.dense = surfaces->shown};
    if (q->world_rays)
        tiles = gather_traced(t, rays, light);
    else
        add_rays(t, rays, !q->diffuse_ssr ? NULL : behind ? behind : points, light);
    diffuse_filter(g, light, &tiles, q->diffuse_rounds);
    textures_release(g, mark);
}

irradiance_grid gather_diffuse(const light_transport *t, const view *v, gbuffer_options options,
                               const screen_source *behind, screen_source *own)
{
    gpu *g = t->gpu;
    const scene *world = t->scene->world;
    screen_source points = {.view = view_reduced(v, t->quality->diffuse_spacing)};
    points.wall_edge_on = view_misses_wall(&points.view, world);
    irradiance_grid light = irradiance_grid_create(g, points.view.width, points.view.height, world->screen_count > 0);
    light.catchers = scene_has(world, INSTANCE_CATCHER);
    texture_mark mark = textures_mark(g);
    points.surfaces = gbuffer_create(g, points.view.width, points.view.height, world);
    options.ssr = t->quality->diffuse_ssr && !behind ? &t->ssr->thickness : NULL;
    options.all_solid = true;
    options.wanted = LAYER_UNMAPPED;
    options.samples = 1;
    gbuffer_capture(g, t->scene, &points.view, &options, &points.surfaces);
    irradiance_grid_place(g, &light, &points.surfaces);
    gather_at(t, (size_t)v->width * v->height, &points, behind, &light);
    if (own)
        *own = points;
    else
        textures_release(g, mark);
    return light;
}
