#version 450
// variants: BVH_NEEDS=7 SKY_MAP SKIES_APART SCREENS REFRACTION FLAGGED PANORAMA
// Traces the queued rays. One that meets a surface is queued for shading, and one that leaves the scene ends in the sky.

#include "lib/view.glsl"
#include "pathtrace/queries.glsl"
#include "pathtrace/sources_met.glsl"

uniform bool backdrop; // the background is not the environment

// The camera's own rays leave the sky to the background.
void sample_escape(Sample s)
{
    vec3 light = sky_met(s.path) * s.sky_share;
    if (learning && s.bounce > 0 && s.bounce <= LAST_BOUNCE)
        slot_add(s.slot, SLOT_LESSON + s.bounce - 1, vec4(0.0, 0.0, luminance(finite(light * s.path.throughput)), 0.0));
#ifdef REFRACTION
    float uncovered = backdrop ? backdrop_share(s.path, normalize(view_direction(vec2(s.pixel) + 0.5))) : 0.0;
    slot_add(s.slot, SLOT_COVER, vec4(-finite(s.path.throughput * uncovered), 0.0));
    light *= 1.0 - uncovered;
#endif
#ifdef SCREENS
    light += screen_met(s.path, HUGE) * s.screen_strength;
#endif
    sample_add(s, light);
}

void main()
{
    int job;
    if (!batch_job(job))
        return;
    Sample s = sample_load(queue_get(QUEUE_RAYS, job));
    Intersection hit = bvh_closest_hit(s.path.ray.origin, s.path.ray.direction, HUGE, path_mask(s.path), 0u);
    if (hit.at < HUGE) {
        hit_store(s.slot, hit);
        queue_push(QUEUE_HITS, s.slot);
    } else {
        sample_escape(s);
    }
}
