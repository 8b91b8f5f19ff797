#include "techniques/reflections/world_rays.h"

ray_results world_rays_trace(gpu *g, const gpu_scene *s, const shadow_maps *shadows, const probe_tier *probes,
                             const ray_batch *rays, const ray_results *found)
{
    const selection reflected = {.with = INSTANCE_IN_REFLECTIONS};
    bool blended = selection_any((selection){.with = reflected.with | INSTANCE_BLENDED}, s->world);
    ray_results out = ray_results_create(g, rays->senders->width, rays->senders->height);
    program_use(g, "world_rays", rays->diffuse ? "DIFFUSE" : "", materials_macro(s->world, reflected),
                blended ? "TRANSLUCENT" : "", screens_macro(s->world), bvh_macro(&s->tlas), maps_macro(&s->maps),
                lighting_macros(&s->lights, shadows).text, NULL);
    hierarchy_bind(g, s, probes, rays, found);
    maps_bind(g, &s->maps, rays->quality->samples);
    shadow_maps_bind(g, shadows, 1, rays->index, rays->count, rays->quality->frame);
    uniform_texture(g, "out_light", out.light);
    uniform_texture(g, "out_rest", out.rest);
    tiles_dispatch(g, &rays->tiles);
    out.valid = true;
    out.trust = 1;
    return out;
}
