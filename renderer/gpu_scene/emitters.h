/* Glowing surfaces as lights (shaders/gpu_scene/emitters.glsl). */
#ifndef GLISK_PASSES_EMITTERS_H
#define GLISK_PASSES_EMITTERS_H

#include "resources/rays.h"

/* Lists the glowing triangles of the instances that have no flag of `left_out`. */
emitter_list emitters_upload(const job *j, unsigned left_out);

/* Traces the aimed twins of a batch of rays, and stores what they bring in its `aimed_light`. */
void emitters_shine(const job *j, const ray_batch *rays);

bool emitters_any(const scene *world);

#endif
