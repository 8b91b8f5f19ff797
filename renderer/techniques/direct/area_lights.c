#include "techniques/direct/area_lights.h"

#include "gpu/program.h"

enum { RAYS_AT_ONCE = 24 };

/* A screen is far brighter than what else a lobe sees, so it gets more rays. */
enum { SPECULAR_ROUNDS = 3 };

static void use_with_rays(gpu *g, const gpu_scene *s, const char *program, const char *macro, const char *maps,
                          const ray_batch *rays)
{
    program_use(g, program, macro, maps, bvh_macro(&s->tlas), maps_macro(&s->maps), NULL);
    rays_bind(g, s, rays);
    uniform_texture(g, "out_light", rays->sampled_light);
}

void emitters_sample(gpu *g, const gpu_scene *s, const ray_batch *rays)
{
    use_with_rays(g, s, "emitters", rays->diffuse ? "DIFFUSE" : "", s->emitters.mapped ? "MAPS" : "", rays);
    tiles_dispatch(g, &rays->tiles);
}

void screens_sample_specular(gpu *g, const gpu_scene *s, const ray_batch *rays, bool mean)
{
    use_with_rays(g, s, "screen_specular", mean ? "IMAGE" : "", "", rays);
    uniform_number(g, "rounds", rays->count > 1 ? SPECULAR_ROUNDS : 1);
    uniform_number(g, "after_emitters", rays->sampled_emitters);
    if (mean)
        uniform_number(g, "mirror_rays", false);
    tiles_dispatch(g, &rays->tiles);
}

void screens_sample_diffuse(gpu *g, const gpu_scene *s, ray_batch rays, const irradiance_grid *light)
{
    for (; rays.index < rays.count && gpu_ok(g); rays.index += RAYS_AT_ONCE) {
        use_with_rays(g, s, "screen_diffuse", "", "", &rays);
        irradiance_grid_bind(g, light);
        uniform_number(g, "rays_now", fmin(rays.count - rays.index, RAYS_AT_ONCE));
        tiles_dispatch(g, &rays.tiles);
        gpu_wait(g);
    }
}

void screens_add_emitter_uv(gpu *g, const gpu_scene *s, const ray_batch *rays, const irradiance_grid *light)
{
    use_with_rays(g, s, "screen_diffuse", "EMITTER_UV", "", rays);
    irradiance_grid_bind(g, light);
    tiles_dispatch(g, &rays->tiles);
}
