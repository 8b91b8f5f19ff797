#version 450
// variants: MAPS LIGHTS LAMPS CULLED BOXES SKY_MAP SKIES_APART EMITTERS SCREENS TRANSLUCENT GLASS REFRACTION LOBES COATS FLAGGED CATCHERS UNLIT
// Shades the queued hits. Each may queue a shadow ray, and its path's next ray.

#extension GL_ARB_shader_group_vote : require
#include "pathtrace/integrator.glsl"

void main()
{
    int job;
    if (!batch_job(job))
        return;
    Sample s = sample_load(queue_get(QUEUE_HITS, job));
    if (sample_step(s, hit_load(s.slot))) {
        sample_store(s);
        queue_push(QUEUE_RAYS, s.slot);
    }
}
