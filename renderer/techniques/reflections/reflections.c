#include "techniques/reflections/reflections.h"

void reflections_add(gpu *g, const gpu_scene *s, const probe_tier *probes, const ray_batch *rays,
                     const ray_results *found, const accumulation *sums)
{
    program_use(g, "reflections", hierarchy_macro(probes, rays), screens_macro(s->world),
                dynamic_macro(s->world, probes, found), NULL);
    rays_bind(g, s, rays);
    hierarchy_bind(g, probes, rays, found);
    accumulation_bind(g, sums);

    uniform_number(g, "frame_share", (double)rays->quality->samples / rays->count);
    tiles_dispatch(g, &rays->tiles);
}
