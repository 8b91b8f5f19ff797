#include "pipeline/capture.h"

#include <stdlib.h>

#include "scene/probes/auto_probes.h"
#include "techniques/gbuffer/gbuffer.h"
#include "techniques/probes/probe_file.h"
#include "techniques/probes/probes.h"

/* Bounce light is smooth, so it is gathered in a coarse copy of the probes. */
enum { COARSE_SIDE = 64 };

/* The probes of one bake, in the order of probe_set. */
typedef struct {
    probe_place *places;
    loaded_probe *files;
    int count;
} probe_plan;

static void unfold_loaded(gpu *g, const probe_plan *plan, const probe_set *probes)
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
        cube_capture cube = gbuffer_rasterise_cube(j, plan->places[i].centre, j->captures.fine.side / 2);
        gbuffer_unfold_cube(j, &cube, &coarse->atlas, probe_square(coarse, i));
        gbuffer_unfold_cube(j, &cube, &j->captures.fine.atlas, probe_square(&j->captures.fine, i));
        gpu_wait(j->gpu);
        textures_release(j->gpu, mark);
    }
    coarse->atlas.shown = blocks_with_flags(j->gpu, coarse->atlas.shape, 0, 0, NULL);
    j->captures.fine.atlas.shown = blocks_with_flags(j->gpu, j->captures.fine.atlas.shape, 0, 0, NULL);
    unfold_loaded(j->gpu, plan, coarse);
    unfold_loaded(j->gpu, plan, &j->captures.fine);
    probes_describe(j->gpu, &j->captures.fine, coarse, plan->places);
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

void capture_probes(job *j)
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
    j->captures.fine = create_for(j, &plan);
    if (plan.count > 0) {
        int side = j->captures.fine.side;
        j->captures.coarse = probes_create(g, plan.count, side < COARSE_SIDE ? side : COARSE_SIDE);
        capture(j, &plan, &j->captures.coarse);
    }
    texture_set_release(g, &files);
    free(plan.places);
    free(plan.files);
}
