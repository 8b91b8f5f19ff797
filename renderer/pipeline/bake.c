#include "pipeline/bake.h"

#include "gpu_scene/emitters.h"
#include "techniques/diffuse/ambient.h"
#include "techniques/direct/area_lights.h"
#include "techniques/direct/lighting.h"
#include "techniques/direct/shadows.h"
#include "techniques/gbuffer/gbuffer.h"
#include "techniques/probes/probes.h"

/* The early bounces are blurred by the later ones: they get by with few rays, which march the coarse probes. */
enum { EARLY_RAYS = 2, LAST_RAYS = 16, SCREEN_RAYS = 16, FILTER_ROUNDS = 2 };

static probe_set unlit(gpu *g, probe_set probes)
{
    surface_buffer *atlas = &probes.atlas;
    atlas->arriving = texture_create(g, GL_RGBA32F, atlas->width, atlas->height);
    atlas->ambient = texture_create_zeroed(g, GL_RGBA32F, atlas->width, atlas->height);
    return probes;
}

/* A probe from a file keeps the light that it was saved with. */
static void restore_loaded(const job *j, const probe_set *probes)
{
    const probe_set *saved = probes->side == j->captures.fine.side ? &j->captures.fine : &j->captures.coarse;
    for (size_t i = 0; i < j->world.probe_count; i++)
        if (j->world.probes[i].spec->map.reference)
            probe_copy_light(j->gpu, saved, probes, (int)i);
}

static void spread(const job *j, const gathered_light *light, const probe_set *probes)
{
    ambient_spread(j, light, &probes->atlas, (vec2s){{0}}, NULL);
    restore_loaded(j, probes);
}

static void bounce(const job *j, const surface_buffer *points, const gathered_light *light, int number, int ray_count)
{
    texture_mark mark = textures_mark(j->gpu);
    screen_answers no_screen = screen_answers_create(j->gpu, 1, 1);
    ray_batch rays = {.senders = points,
                      .blocks = points->shown,
                      .aimed = j->emitters.count > 0,
                      .aimed_light = texture_create(j->gpu, GL_RGBA32F, points->width, points->height),
                      .diffuse = true,
                      .baking = true,
                      .seed = (uint32_t)number,
                      .count = ray_count};
    for (; rays.index < rays.count; rays.index++) {
        if (rays.aimed)
            emitters_shine(j, &rays);
        diffuse_add(j, &rays, &no_screen, light);
        gpu_wait(j->gpu);
    }
    diffuse_filter(j->gpu, light, &points->shown, rays.count, FILTER_ROUNDS);
    textures_release(j->gpu, mark);
}

static void relight(const job *j)
{
    job fine = *j;
    if (selection_any((selection){.with = INSTANCE_DYNAMIC | INSTANCE_CASTS_SHADOW}, &j->world))
        fine.shadows = shadows_draw(j, INSTANCE_DYNAMIC);
    fine.emitters = emitters_upload(j, INSTANCE_DYNAMIC);
    job coarse = fine;
    coarse.probes = unlit(j->gpu, j->captures.coarse);
    lighting_run(&fine, &fine.probes.atlas, false, 0);
    lighting_run(&coarse, &coarse.probes.atlas, false, 0);
    restore_loaded(j, &fine.probes);
    restore_loaded(j, &coarse.probes);

    /* Rays read the coarse probes' ambient light, so the estimate in progress goes elsewhere. */
    surface_buffer points = coarse.probes.atlas;
    points.ambient = texture_create(j->gpu, GL_RGBA32F, points.width, points.height);
    gathered_light light = gathered_light_create(j, points.width, points.height);
    light.square = coarse.probes.side;
    gathered_light_place(j->gpu, &light, &points);
    int bounces = j->request->probe_settings.bounces;
    if (j->world.screen_count > 0) {
        screens_gather(j, &(ray_batch){&points, points.shown, .baking = true, .count = SCREEN_RAYS}, &light);
        spread(j, &light, bounces > 1 ? &coarse.probes : &fine.probes);
    }
    for (int number = 1; number <= bounces; number++) {
        bool last = number == bounces;
        bounce(last ? &fine : &coarse, &points, &light, number, last ? LAST_RAYS : EARLY_RAYS);
        spread(j, &light, number + 1 < bounces ? &coarse.probes : &fine.probes);
    }
}

void bake_probes(job *j)
{
    j->probes = unlit(j->gpu, j->captures.fine);
    if (j->probes.count == 0)
        return;
    texture_mark mark = textures_mark(j->gpu);
    relight(j);
    probes_measure(j->gpu, &j->probes);
    textures_release(j->gpu, mark);
}

void bake_rejoin_captures(job *j)
{
    probe_set baked = j->probes;
    j->probes = j->captures.fine;
    j->probes.atlas.arriving = baked.atlas.arriving;
    j->probes.atlas.ambient = baked.atlas.ambient;
    j->probes.dimmest = baked.dimmest;
}
