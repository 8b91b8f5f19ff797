#include "techniques/direct/area_lights.h"

#include "gpu/program.h"

enum { RAYS_AT_ONCE = 24 };

/* A screen is far brighter than what else a lobe sees, so it gets more rays. */
enum { SPECULAR_ROUNDS = 3 };

/* Selects `rounds` samples for each of the batch's rays, from its `index`, and makes `out_light` their mean. */
static void use_area_lights(gpu *g, const gpu_scene *s, const ray_batch *rays, const char *macros, int rounds)
{
    program_use(g, "area_lights", macros, rays->diffuse ? "DIFFUSE" : "", bvh_macro(&s->tlas), maps_macro(&s->maps),
                materials_macro(s->world, (selection){.with = INSTANCE_BLENDED}), NULL);
    rays_bind(g, s, rays);
    uniform_texture(g, "out_light", rays->sampled_light);
    uniform_number(g, "emitter_candidates",
                   !rays->diffuse || rays->count * rounds == 1 ? 1 : rays->quality->emitter_candidates);
    uniform_number(g, "rounds", rounds);
    uniform_number(g, "first_round", rays->index * rounds);
    uniform_number(g, "rounds_in_all", rays->count * rounds);
    uniform_number(g, "kept", 0);
    uniform_number(g, "share", 1.0 / rounds);
}

void emitters_sample(gpu *g, const gpu_scene *s, const ray_batch *rays, int rounds)
{
    use_area_lights(g, s, rays, s->emitters.mapped ? "MAPS" : "", rounds);
    tiles_dispatch(g, &rays->tiles);
}

void sky_sample_peaks(gpu *g, const gpu_scene *s, const ray_batch *rays)
{
    use_area_lights(g, s, rays, "SKY", 1);
    uniform_number(g, "kept", rays->sampled_emitters);
    tiles_dispatch(g, &rays->tiles);
}

void screens_sample_specular(gpu *g, const gpu_scene *s, const ray_batch *rays, bool mean)
{
    int rounds = rays->count > 1 ? SPECULAR_ROUNDS : 1;
    use_area_lights(g, s, rays, mean ? "SCREENS,IMAGE" : "SCREENS", rounds);
    uniform_number(g, "kept", mean || rays->sampled_emitters || rays->sampled_sky);
    if (mean) {
        uniform_number(g, "share", 1.0 / rounds / rays->count);
        uniform_number(g, "mirror_rays", false);
    }
    tiles_dispatch(g, &rays->tiles);
}

void screens_sample_diffuse(gpu *g, const gpu_scene *s, ray_batch rays, const irradiance_grid *light)
{
    rays.diffuse = true;
    rays.sampled_light = light->bounce;
    for (; rays.index < rays.count && gpu_ok(g); rays.index += RAYS_AT_ONCE) {
        use_area_lights(g, s, &rays, "SCREENS", 1);
        irradiance_grid_bind(g, light);
        uniform_number(g, "rounds", fmin(rays.count - rays.index, RAYS_AT_ONCE));
        uniform_number(g, "kept", 1);
        uniform_number(g, "share", 1.0 / rays.count);
        tiles_dispatch(g, &rays.tiles);
    }
}

void screens_add_emitter_uv(gpu *g, const gpu_scene *s, const ray_batch *rays, const irradiance_grid *light)
{
    program_use(g, "emitter_uv", NULL);
    rays_bind(g, s, rays);
    irradiance_grid_bind(g, light);
    tiles_dispatch(g, &rays->tiles);
}
