#include "pipeline/tiers.h"

#include "techniques/reflections/ssr.h"
#include "techniques/reflections/world_rays.h"

bool tiers_sample_emitters(const light_transport *t)
{
    const emitter_list *emitters = &t->scene->emitters;
    /* What is little brighter than its surroundings makes no noise. */
    if (t->quality->world_rays)
        return emitters->count > 0 && emitters->brightest > 6 * t->cache.typical;
    return emitters->count > 0 && (emitters->elusive ? INFINITY : emitters->brightest) > 3 * t->probes->set.dimmest &&
           t->probes->everywhere && !t->probes->own_lookups;
}

bool tiers_sample_sky(const light_transport *t, sky_role role)
{
    return t->quality->sampled_emitters && environment_peak_level(&t->scene->environment, role) > 0 &&
           t->probes->volume_count == 0 && t->probes->set.global < 0 &&
           (t->quality->world_rays || t->probes->everywhere);
}

ray_results tiers_trace(const light_transport *t, const ray_batch *rays, const screen_source *marched,
                        const mirror *mirrored, ray_results found, timer *clock)
{
    if (marched) {
        timer_resume(clock, mirrored ? PASS_PLANAR : PASS_SSR);
        ray_batch marching = *rays;
        if (rays->screened.id && rays->index > 0)
            marching.tiles = tiles_among(t->gpu, &rays->tiles, rays->screened);
        ssr_trace(t->gpu, t->scene, &marching, marched, mirrored, *t->ssr, &found);
    }
    if (!t->quality->world_rays)
        return found;
    timer_start(clock, PASS_RAYS);
    return world_rays_trace(t->gpu, t->scene, t->shadows, &t->cache, rays, &found);
}
