#version 450
// variants: BVH_NEEDS=7 MAPS GLASS REFRACTION LOBES
// Traces the queued shadow rays, and adds the light that passes.

#if defined(GLASS) && !defined(TINTS)
#define TINTS
#endif
#include "pathtrace/queries.glsl"

uniform int queue;

void main()
{
    int job;
    if (!batch_job(job))
        return;
    int slot = queue_get(queue, job);
    ShadowRay ray = shadow_ray_load(queue, slot);
    vec3 passing = shadow_transmittance(ray.origin, ray.direction, ray.reach, ray.blockers, 0u);
    light_add(slot, ray.bounce, ray.traits, ray.light * passing);
    slot_add(slot, SLOT_REFLECTION, vec4(finite(ray.reflected * passing), 0.0));
}
