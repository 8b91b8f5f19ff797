/* The reflection hierarchy in order: the screen, world-space rays, then probes and the global environment. */
#ifndef GLISK_PIPELINE_TIERS_H
#define GLISK_PIPELINE_TIERS_H

#include "pipeline/timer.h"
#include "resources/world_paths.h"

/* What lights a view. */
typedef struct {
    gpu *gpu;
    const gpu_scene *scene;
    const shadow_maps *shadows;
    const probe_tier *probes;
    const quality *quality;
    const ssr_settings *ssr;
    irradiance_cache cache; /* only for world-space rays */
} light_transport;

/* Whether anything emits brightly, and rays can find it wherever it is. */
bool tiers_sample_emitters(const light_transport *t);

/* Whether the sky has peaks, and nothing stands in for it. */
bool tiers_sample_sky(const light_transport *t, sky_role role);

/* Takes reflection rays through the first two tiers. They march `marched`, if given, which is the view in `mirrored`,
 * if that is. `found` is for the screen's results. */
ray_results tiers_trace(const light_transport *t, const ray_batch *rays, const screen_source *marched,
                        const mirror *mirrored, ray_results found, timer *clock);

#endif
