#include "bake.h"

#include <stdlib.h>

#include "passes/ambient.h"
#include "passes/emitters.h"
#include "passes/gbuffer.h"
#include "passes/lighting.h"
#include "passes/probe_file.h"
#include "passes/probes.h"
#include "passes/shadows.h"
#include "scene/auto_probes.h"

/* Bounce light is smooth, so it is gathered in a coarse copy of the probes. The early bounces are blurred by the later
 * ones: they get by with few rays, which march the coarse copy too. */
enum { COARSE_SIDE = 64, EARLY_RAYS = 2, LAST_RAYS = 16 };

/* The probes of one bake, in the order of probe_set. */
typedef struct {
    probe_place *places;
    loaded_probe *files;
    int count;
} probe_plan;

/* A probe from a file keeps the light that it was saved with. */
static void restore_loaded(gpu *g, const probe_plan *plan, const probe_set *probes)
{
    for (int i = 0; i < plan->count; i++)
        if (plan->files[i].content.id)
            probe_file_unfold(g, &plan->files[i], plan->places[i].centre, probes, i);
}

static void capture(job *j, const probe_plan *plan, probe_set *coarse)
{
    for (int i = 0; i < plan->count && gpu_ok(j->gpu); i++) {
        if (plan->files[i].content.id)
            continue;
        texture_mark mark = textures_mark(j->gpu);
        cube_capture cube = gbuffer_rasterise_cube(j, plan->places[i].centre, j->probes.side / 2);
        gbuffer_unfold_cube(j, &cube, &coarse->atlas, probe_square(coarse, i));
        gbuffer_unfold_cube(j, &cube, &j->probes.atlas, probe_square(&j->probes, i));
        gpu_wait(j->gpu);
        textures_release(j->gpu, mark);
    }
    coarse->atlas.shown = blocks_with_flags(j->gpu, coarse->atlas.shape, 0, 0, NULL);
    j->probes.atlas.shown = blocks_with_flags(j->gpu, j->probes.atlas.shape, 0, 0, NULL);
    restore_loaded(j->gpu, plan, coarse);
    restore_loaded(j->gpu, plan, &j->probes);
    probes_describe(j->gpu, &j->probes, coarse, plan->places);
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

static void relight(const job *j, const probe_plan *plan, const probe_set *coarse_probes)
{
    job fine = *j;
    if (selection_any((selection){.with = INSTANCE_DYNAMIC | INSTANCE_CASTS_SHADOW}, &j->world))
        fine.shadows = shadows_draw(j, INSTANCE_DYNAMIC);
    fine.emitters = emitters_upload(j, INSTANCE_DYNAMIC);
    job coarse = fine;
    coarse.probes = *coarse_probes;
    lighting_run(&fine, &fine.probes.atlas, false, 0);
    lighting_run(&coarse, &coarse.probes.atlas, false, 0);
    restore_loaded(j->gpu, plan, &fine.probes);
    restore_loaded(j->gpu, plan, &coarse.probes);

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
        const probe_set *next = number + 1 < bounces ? &coarse.probes : &fine.probes;
        ambient_spread(j, &light, &next->atlas, (vec2s){{0}}, NULL);
        restore_loaded(j->gpu, plan, next);
    }
}

/* Automatic probes go where the others do not see, so loaded ones must first stand where they were captured. */
static void make_plan(job *j, probe_plan *plan)
{
    const probe_settings *settings = &j->request->probe_settings;
    for (; (size_t)plan->count < j->world.probe_count; plan->count++) {
        probe *own = &j->world.probes[plan->count];
        loaded_probe file = probe_file_load(j, own);
        plan->files[plan->count] = file;
        plan->places[plan->count] =
            (probe_place){own->position, file.content.id != 0, file.content.id && file.side == 0};
    }
    vec3s automatic[MAX_AUTO_PROBES];
    int added = 0;
    if (gpu_ok(j->gpu) && settings->enabled && settings->automatic)
        auto_probes_place(&j->world, automatic, &added, &j->gpu->error);
    for (int i = 0; i < added; i++)
        plan->places[plan->count++].centre = automatic[i];
    if (j->request->global.bake_from.given)
        plan->places[plan->count++].centre = scene_point(&j->world, j->request->global.bake_from.value);
}

static probe_set create_for(const job *j, const probe_plan *plan)
{
    int count = plan->count, side = 2 * j->request->probe_settings.resolution;
    if (gpu_ok(j->gpu) && (uint64_t)count * side * side > j->limits->pixels)
        glisk_error_set(&j->gpu->error, GLISK_ERROR_TOO_LARGE, "/shading_environment/probes/resolution",
                        "%d probes of %d by %d texels are past the limit `pixels`, which is %llu", count, side, side,
                        (unsigned long long)j->limits->pixels);
    probe_set probes = probes_create(j->gpu, count, side);
    probes.box = j->world.static_box;
    probes.pool = count - j->request->global.bake_from.given;
    probes.global = probes.pool < count ? probes.pool : -1;
    for (int i = 0; i < count; i++)
        probes.any_plain |= plan->places[i].plain;
    return probes;
}

void bake_probes(job *j)
{
    gpu *g = j->gpu;
    size_t most = j->world.probe_count + MAX_AUTO_PROBES + 1;
    probe_plan plan = {.places = gpu_host_memory(g, most, sizeof *plan.places),
                       .files = gpu_host_memory(g, most, sizeof *plan.files)};
    texture_mark mark = textures_mark(g);
    if (plan.places && plan.files)
        make_plan(j, &plan);
    /* The files are needed only now, but lie below the result on the stack of textures. */
    texture_set files = {0};
    textures_keep(g, mark, &files);
    j->probes = create_for(j, &plan);
    if (plan.count > 0) {
        mark = textures_mark(g);
        probe_set coarse = probes_create(g, plan.count, j->probes.side < COARSE_SIDE ? j->probes.side : COARSE_SIDE);
        capture(j, &plan, &coarse);
        relight(j, &plan, &coarse);
        probes_measure(g, &j->probes);
        textures_release(g, mark);
    }
    texture_set_release(g, &files);
    free(plan.places);
    free(plan.files);
}
