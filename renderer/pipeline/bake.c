#include "pipeline/bake.h"

#include "pipeline/gather.h"
#include "pipeline/quality.h"
#include "techniques/diffuse/diffuse.h"
#include "techniques/direct/area_lights.h"
#include "techniques/direct/lighting.h"
#include "techniques/direct/shadows.h"

/* The early bounces are blurred by the later ones: they get by with few rays, which march the coarse probes. */
enum { EARLY_RAYS = 2, LAST_RAYS = 16, SCREEN_RAYS = 16, FILTER_ROUNDS = 2 };

static probe_set unlit(gpu *g, probe_set probes)
{
    gbuffer *atlas = &probes.atlas;
    atlas->irradiance = texture_create(g, GL_RGBA32F, atlas->width, atlas->height);
    atlas->ambient = texture_create_zeroed(g, GL_RGBA32F, atlas->width, atlas->height);
    return probes;
}

/* What the bounces of one bake share. */
typedef struct {
    gpu *gpu;
    gpu_scene scene; /* without what is dynamic */
    const probe_captures *captures;
    gbuffer points;
    irradiance_grid light;
} baking;

/* A probe from a file keeps the light that it was saved with. */
static void restore_loaded(const baking *b, const probe_set *probes)
{
    const probe_set *saved = probes->side == b->captures->fine.side ? &b->captures->fine : &b->captures->coarse;
    for (size_t i = 0; i < b->scene.world->probe_count; i++)
        if (b->scene.world->probes[i].spec->map.reference)
            probe_copy_light(b->gpu, saved, probes, (int)i);
}

static void spread(const baking *b, const probe_set *probes)
{
    diffuse_upsample(b->gpu, &b->scene, &BAKE_QUALITY, &b->light, &probes->atlas, (vec2s){{0}}, NULL);
    restore_loaded(b, probes);
}

static void bounce(const baking *b, const probe_set *marched, int number, int ray_count)
{
    gpu *g = b->gpu;
    texture_mark mark = textures_mark(g);
    probe_tier tier = {.set = *marched, .everywhere = true};
    tier.set.pool = marched->count;
    ray_results unknown = ray_results_create(g, 1, 1);
    ray_batch rays = {&b->points,
                      b->points.shown,
                      &BAKE_QUALITY,
                      .diffuse = true,
                      .sampled_emitters = b->scene.emitters.count > 0,
                      .sampled_light = texture_create(g, GL_RGBA32F, b->points.width, b->points.height),
                      .seed = (uint32_t)number,
                      .count = ray_count,
                      .baking = true};
    for (; rays.index < rays.count; rays.index++) {
        if (rays.sampled_emitters)
            emitters_sample(g, &b->scene, &rays);
        diffuse_add(g, &b->scene, &tier, &rays, &unknown, &b->light);
        gpu_wait(g);
    }
    diffuse_filter(g, &b->light, &b->points.shown, rays.count, FILTER_ROUNDS);
    textures_release(g, mark);
}

static void relight(gpu *g, const gpu_scene *s, shadow_maps shadows, const probe_captures *captures, int bounces,
                    const probe_set *fine)
{
    baking b = {g, *s, .captures = captures};
    if (scene_has(s->world, INSTANCE_DYNAMIC | INSTANCE_CASTS_SHADOW))
        shadows = shadows_draw(g, s, INSTANCE_DYNAMIC);
    b.scene.emitters = emitters_upload(g, s->world, INSTANCE_DYNAMIC);
    probe_set coarse = unlit(g, captures->coarse);
    lighting_run(g, s, &shadows, &fine->atlas, NULL, 0);
    lighting_run(g, s, &shadows, &coarse.atlas, NULL, 0);
    restore_loaded(&b, fine);
    restore_loaded(&b, &coarse);

    /* Rays read the coarse probes' ambient light, so the estimate in progress goes elsewhere. */
    b.points = coarse.atlas;
    b.points.ambient = texture_create(g, GL_RGBA32F, b.points.width, b.points.height);
    b.light = irradiance_grid_create(g, b.points.width, b.points.height, s->world->screen_count > 0);
    b.light.square = coarse.side;
    irradiance_grid_place(g, &b.light, &b.points);
    if (s->world->screen_count > 0) {
        gather_screens(g, s,
                       (ray_batch){&b.points, b.points.shown, &BAKE_QUALITY, .baking = true, .count = SCREEN_RAYS},
                       SIZE_MAX, &b.light);
        spread(&b, bounces > 1 ? &coarse : fine);
    }
    for (int number = 1; number <= bounces; number++) {
        bool last = number == bounces;
        bounce(&b, last ? fine : &coarse, number, last ? LAST_RAYS : EARLY_RAYS);
        spread(&b, number + 1 < bounces ? &coarse : fine);
    }
}

probe_set bake_probes(gpu *g, const gpu_scene *s, const shadow_maps *shadows, const probe_captures *captures,
                      int bounces)
{
    probe_set probes = unlit(g, captures->fine);
    if (probes.count == 0)
        return probes;
    texture_mark mark = textures_mark(g);
    relight(g, s, *shadows, captures, bounces, &probes);
    probes_measure(g, &probes);
    textures_release(g, mark);
    return probes;
}

probe_set bake_rejoin(const probe_set *baked, const probe_captures *captures)
{
    probe_set probes = captures->fine;
    probes.atlas.irradiance = baked->atlas.irradiance;
    probes.atlas.ambient = baked->atlas.ambient;
    probes.dimmest = baked->dimmest;
    return probes;
}
