#include "bake.h"

#include <stdlib.h>

#include "passes/ambient.h"
#include "passes/emitters.h"
#include "passes/gbuffer.h"
#include "passes/lighting.h"
#include "passes/probes.h"
#include "passes/shadows.h"
#include "scene/auto_probes.h"

/* Bounce light is smooth, so it is gathered in a coarse copy of the probes. The early bounces are blurred by the later
 * ones: they get by with few rays, which march the coarse copy too. */
enum { COARSE_SIDE = 64, EARLY_RAYS = 2, LAST_RAYS = 16 };

static void capture(job *j, const vec3s *centres, probe_set *points)
{
    for (int i = 0; i < j->probes.count && gpu_ok(j->gpu); i++) {
        texture_mark mark = textures_mark(j->gpu);
        cube_capture cube = gbuffer_rasterise_cube(j, centres[i], j->probes.side / 2);
        gbuffer_unfold_cube(j, &cube, &points->atlas, probe_square(points, i));
        gbuffer_unfold_cube(j, &cube, &j->probes.atlas, probe_square(&j->probes, i));
        gpu_wait(j->gpu);
        textures_release(j->gpu, mark);
    }
    probes_describe(j->gpu, &j->probes, points, centres);
    points->atlas.shown = blocks_with_flags(j->gpu, points->atlas.shape, 0, 0, NULL);
    j->probes.atlas.shown = blocks_with_flags(j->gpu, j->probes.atlas.shape, 0, 0, NULL);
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
            emitters_shine(j, &rays, &no_screen);
        diffuse_add(j, &rays, &no_screen, light);
        gpu_wait(j->gpu);
    }
    diffuse_filter(j->gpu, light, &points->shown, rays.count);
    textures_release(j->gpu, mark);
}

static void relight(const job *j, const probe_set *coarse_probes)
{
    job fine = *j;
    if (selection_any((selection){.with = INSTANCE_DYNAMIC | INSTANCE_CASTS_SHADOW}, &j->world))
        fine.shadows = shadows_draw(j, INSTANCE_DYNAMIC);
    fine.emitters = emitters_upload(j, INSTANCE_DYNAMIC);
    job coarse = fine;
    coarse.probes = *coarse_probes;
    lighting_run(&fine, &fine.probes.atlas, false, 0);
    lighting_run(&coarse, &coarse.probes.atlas, false, 0);

    /* Rays read the coarse probes' ambient light, so the estimate in progress goes elsewhere. */
    surface_buffer points = coarse.probes.atlas;
    points.ambient = texture_create(j->gpu, GL_RGBA32F, points.width, points.height);
    gathered_light light = gathered_light_create(j->gpu, points.width, points.height);
    light.square = coarse.probes.side;
    gathered_light_place(j->gpu, &light, &points);
    int bounces = j->request->probe_settings.bounces;
    for (int number = 1; number <= bounces; number++) {
        bool last = number == bounces;
        bounce(last ? &fine : &coarse, &points, &light, number, last ? LAST_RAYS : EARLY_RAYS);
        ambient_spread(j, &light, number + 1 < bounces ? &coarse.probes.atlas : &j->probes.atlas, (vec2s){{0}}, NULL);
    }
}

static void bake_at(job *j, const vec3s *centres, int count)
{
    gpu *g = j->gpu;
    int side = 2 * j->request->probe_settings.resolution;
    if ((uint64_t)count * side * side > j->limits->pixels)
        glisk_error_set(&g->error, GLISK_ERROR_TOO_LARGE, "/shading_environment/probes/resolution",
                        "%d probes of %d by %d texels are past the limit `pixels`, which is %llu", count, side, side,
                        (unsigned long long)j->limits->pixels);
    j->probes = probes_create(g, count, side);
    if (count == 0)
        return;
    texture_mark mark = textures_mark(g);
    probe_set points = probes_create(g, count, side < COARSE_SIDE ? side : COARSE_SIDE);
    capture(j, centres, &points);
    relight(j, &points);
    textures_release(g, mark);
}

void bake_probes(job *j)
{
    const probe_settings *settings = &j->request->probe_settings;
    const optional_vec3 *from = &j->request->global.bake_from;
    vec3s *centres = gpu_host_memory(j->gpu, j->world.probe_count + MAX_AUTO_PROBES + 1, sizeof *centres);
    if (!centres)
        return;
    int count = 0;
    for (; (size_t)count < j->world.probe_count; count++)
        centres[count] = j->world.probes[count].position;
    int added = 0;
    if (settings->enabled && settings->automatic)
        auto_probes_place(&j->world, &centres[count], &added, &j->gpu->error);
    count += added;
    int pool = count;
    if (from->given)
        centres[count++] = scene_point(&j->world, from->value);
    bake_at(j, centres, count);
    j->probes.pool = pool;
    j->probes.global = from->given ? pool : -1;
    free(centres);
}
