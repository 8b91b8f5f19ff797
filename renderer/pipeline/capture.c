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

static void capture(gpu *g, const gpu_scene *s, const probe_plan *plan, probe_set *fine, probe_set *coarse)
{
    for (int i = 0; i < plan->count && gpu_ok(g); i++) {
        if (plan->files[i].content.id)
            continue;
        texture_mark mark = textures_mark(g);
        cube_capture cube = gbuffer_rasterise_cube(g, s, plan->places[i].centre, fine->side / 2);
        gbuffer_unfold_cube(g, s, &cube, &coarse->atlas, probe_square(coarse, i));
        gbuffer_unfold_cube(g, s, &cube, &fine->atlas, probe_square(fine, i));
        gpu_wait(g);
        textures_release(g, mark);
    }
    coarse->atlas.shown = tiles_with_flags(g, coarse->atlas.normal, 0, 0, NULL);
    fine->atlas.shown = tiles_with_flags(g, fine->atlas.normal, 0, 0, NULL);
    unfold_loaded(g, plan, coarse);
    unfold_loaded(g, plan, fine);
    probes_describe(g, fine, coarse, plan->places);
}

/* Automatic probes go where the others do not see, so loaded ones must first stand where they were captured.
 * World-space rays leave them nothing to find. */
static void make_plan(job *j, probe_plan *plan)
{
    gpu *g = j->gpu;
    const probe_settings *settings = &j->request->probe_settings;
    for (; (size_t)plan->count < j->world.probe_count; plan->count++) {
        probe *own = &j->world.probes[plan->count];
        loaded_probe file = probe_file_load(g, &j->world, j->assets, j->limits, own);
        plan->files[plan->count] = file;
        plan->places[plan->count] =
            (probe_place){own->position, file.content.id != 0, file.content.id && file.side == 0};
    }
    vec3s automatic[MAX_AUTO_PROBES];
    int added = 0;
    if (gpu_ok(g) && settings->enabled && settings->automatic && !j->quality.world_rays)
        auto_probes_place(&j->world, automatic, &added, &g->error);
    for (int i = 0; i < added; i++)
        plan->places[plan->count++].centre = automatic[i];
    if (j->request->global.bake_from.given)
        plan->places[plan->count++].centre = scene_point(&j->world, j->request->global.bake_from.value);
}

static probe_set create_for(const job *j, const probe_plan *plan)
{
    gpu *g = j->gpu;
    int count = plan->count, side = 2 * j->request->probe_settings.resolution;
    if (gpu_ok(g) && (uint64_t)count * side * side > j->limits->pixels)
        glisk_error_set(&g->error, GLISK_ERROR_TOO_LARGE, "/shading_environment/probes/resolution",
                        "%d probes of %d by %d texels are past the limit `pixels`, which is %llu", count, side, side,
                        (unsigned long long)j->limits->pixels);
    probe_set probes = probes_create(g, count, side);
    probes.box = j->world.static_box;
    probes.pool = count - j->request->global.bake_from.given;
    probes.global = probes.pool < count ? probes.pool : -1;
    for (int i = 0; i < count; i++)
        probes.any_plain |= plan->places[i].plain;
    return probes;
}

probe_captures capture_probes(job *j)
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
    probe_captures made = {.fine = create_for(j, &plan)};
    if (plan.count > 0) {
        int side = made.fine.side;
        made.coarse = probes_create(g, plan.count, side < COARSE_SIDE ? side : COARSE_SIDE);
        capture(g, &j->scene, &plan, &made.fine, &made.coarse);
    }
    texture_set_release(g, &files);
    free(plan.places);
    free(plan.files);
    return made;
}
