#include "pipeline/tiers.h"

#include "techniques/reflections/ssr.h"
#include "techniques/reflections/world_rays.h"

bool tiers_sample_emitters(const light_transport *t)
{
    const emitter_list *emitters = &t->scene->emitters;
    /* What is little brighter than its surroundings makes no noise. */
    return emitters->count > 0 && emitters->brightest > 3 * t->probes->set.dimmest &&
           (t->quality->world_rays || (t->probes->everywhere && !t->probes->own_lookups));
}

ray_results tiers_trace(const light_transport *t, const ray_batch *rays, const screen_source *marched,
                        const mirror *mirrored, ray_results found, timer *clock)
{
    if (marched) {
        if (clock)
            timer_resume(clock, mirrored ? PASS_PLANAR : PASS_SSR);
        ssr_trace(t->gpu, t->scene, rays, marched, mirrored, *t->ssr, &found);
    }
    if (!t->quality->world_rays)
        return found;
    if (clock)
        timer_start(clock, PASS_RAYS);
    return world_rays_trace(t->gpu, t->scene, t->shadows, t->probes, rays, &found);
}
