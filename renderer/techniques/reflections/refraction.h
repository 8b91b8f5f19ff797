/* Bends rays through glass, before the tiers take them over. */
#ifndef GLISK_REFLECTIONS_REFRACTION_H
#define GLISK_REFLECTIONS_REFRACTION_H

#include "resources/accumulation.h"
#include "resources/rays.h"

/* Gives `rays` the paths that leave the glass, and adds what they uncover of a backdrop to `sums`. */
void refraction_trace(gpu *g, const gpu_scene *s, ray_batch *rays, const accumulation *sums);

#endif
