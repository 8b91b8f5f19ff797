#include "bake.h"

#include <stdlib.h>

#include "passes/ambient.h"
#include "passes/gbuffer.h"
#include "passes/lighting.h"
#include "passes/probes.h"
#include "passes/shadows.h"

/* Bounce light is smooth, so it is gathered at few points. The early bounces are blurred by the later ones, and get by
 * with fewer rays. */
enum { POINTS_SIDE = 64, EARLY_RAYS = 2, LAST_RAYS = 16, BOUNCES = 6 };

static bool has_dynamic_caster(const scene *world)
{
    for (size_t i = 0; i < world->instance_count; i++)
        if (selection_has((selection){.with = INSTANCE_DYNAMIC | INSTANCE_CASTS_SHADOW}, &world->instances[i]))
            return true;
    return false;
}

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
    probes_describe(j->gpu, &j->probes, centres, points);
 points->atlas.shown = blocks_with_flags(j->gpu, points->atlas.shape, 0, 0);
    j->probes.atlas.shown = blocks_with_flags(j->gpu, j->probes.atlas.shape, 0, 0);
}

static void light_directly(const job *j)
{
    job still = *j;
    if (has_dynamic_caster(&j->world))
        still.shadows = shadows_draw(j, INSTANCE_DYNAMIC);
    lighting_run_probes(&still);
}

static void relight(const job *j, const surface_buffer *points)
{
    gathered_light light = gathered_light_create(j->gpu, points);
    screen_answers no_screen = screen_answers_create(j->gpu, 1, 1);
    for (int bounce = 1; bounce <= BOUNCES; bounce++) {
        ray_batch rays = {.senders = points,
                          .diffuse = true,
                          .baking = true,
                          .seed = (uint32_t)bounce,
                          .count = bounce == BOUNCES ? LAST_RAYS : EARLY_RAYS};
        for (; rays.index < rays.count; rays.index++) {
            diffuse_add(j, &rays, &no_screen, &light);
            gpu_wait(j->gpu);
        }
        diffuse_filter(j->gpu, &light, rays.count);
        ambient_spread(j, &light, &j->probes.atlas, (vec2s){{0}}, NULL);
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
    probe_set points = probes_create(g, count, side < POINTS_SIDE ? side : POINTS_SIDE);
    capture(j, centres, &points);
    light_directly(j);
 relight(j, &points.atlas);
    textures_release(g, mark);
}

void bake_probes(job *j)
{
    const optional_vec3 *from = &j->request->global.bake_from;
    vec3s *centres = gpu_host_memory(j->gpu, j->world.probe_count + 1, sizeof *centres);
    if (!centres)
        return;
    int count = 0;
    for (; (size_t)count < j->world.probe_count; count++)
        centres[count] = j->world.probes[count].position;
    int pool = count;
    if (from->given)
        centres[count++] = scene_point(&j->world, from->value);
    bake_at(j, centres, count);
    j->probes.pool = pool;
    j->probes.global = from->given ? pool : -1;
    free(centres);
}
