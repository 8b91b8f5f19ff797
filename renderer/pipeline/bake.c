#include "pipeline/bake.h"

#include <stdlib.h>

#include "pipeline/gather.h"
#include "pipeline/quality.h"
#include "techniques/cache/cache.h"
#include "techniques/diffuse/diffuse.h"
#include "techniques/direct/lighting.h"
#include "techniques/direct/shadows.h"

enum { RAYS = 8, SCREEN_RAYS = 16, FILTER_ROUNDS = 2 };

static irradiance_cache cache_for_probes(const light_transport *t, const probe_set *probes, int bounces)
{
    vec4s *centres = gpu_host_memory(t->gpu, (size_t)probes->count, sizeof *centres);
    for (int i = 0; centres && i < probes->count; i++)
        centres[i] = glms_vec4(probe_centre(t->gpu, probes, i), 0);
    irradiance_cache cache =
        cache_for_points(t->gpu, t->scene, t->shadows, t->quality, centres, probes->count, bounces);
    free(centres);
    return cache;
}

/* World-space rays gather it at the texels of the coarse probes, so no probe lights what it cannot see. */
static void gather_ambient(light_transport *t, const probe_set *coarse, int bounces, const gbuffer *out)
{
    gpu *g = t->gpu;
    const gbuffer *points = &coarse->atlas;
    irradiance_grid light = irradiance_grid_create(g, points->width, points->height, t->scene->world->screen_count > 0);
    light.square = coarse->side;
    irradiance_grid_place(g, &light, points);
    ray_batch rays = {points,
                      points->shown,
                      t->quality,
                      .diffuse = true,
                      .sampled_emitters = t->scene->emitters.count > 0,
                      .sampled_light = texture_create(g, GL_RGBA32F, points->width, points->height),
                      .count = SCREEN_RAYS,
                      .baking = true};
    if (t->scene->world->screen_count > 0)
        gather_screens(g, t->scene, rays, SIZE_MAX, &light);
    if (bounces > 0) {
        t->cache = cache_for_probes(t, coarse, bounces - 1);
        rays.count = RAYS;
        ray_tiles tiles = gather_traced(t, rays, &light);
        diffuse_filter(g, &light, &tiles, FILTER_ROUNDS);
    }
    diffuse_upsample(g, t->scene, t->quality, &light, out, (vec2s){{0}}, NULL);
}

probe_set bake_probes(gpu *g, const gpu_scene *s, const shadow_maps *shadows, const probe_captures *captures,
                      int bounces)
{
    probe_set probes = captures->fine;
    probes.atlas.irradiance = texture_create(g, GL_RGBA32F, probes.atlas.width, probes.atlas.height);
    probes.atlas.ambient = texture_create_zeroed(g, GL_RGBA32F, probes.atlas.width, probes.atlas.height);
    if (probes.count == 0)
        return probes;
    texture_mark mark = textures_mark(g);
    gpu_scene still = *s;
    still.emitters = emitters_upload(g, s->world, INSTANCE_DYNAMIC);
    shadow_maps static_shadows =
        scene_has(s->world, INSTANCE_DYNAMIC | INSTANCE_CASTS_SHADOW) ? shadows_draw(g, s, INSTANCE_DYNAMIC) : *shadows;
    lighting_run(g, s, &static_shadows, &probes.atlas, NULL, 0);
    gather_ambient(&(light_transport){g, &still, &static_shadows, .quality = &BAKE_QUALITY}, &captures->coarse, bounces,
                   &probes.atlas);
    /* A probe from a file keeps the light that it was saved with. */
    for (size_t i = 0; i < s->world->probe_count; i++)
        if (s->world->probes[i].spec->map.reference)
            probe_copy_light(g, &captures->fine, &probes, (int)i);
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
