/* The last tiers of the hierarchy: finishes reflection rays through probes and the global environment. */
#ifndef GLISK_REFLECTIONS_REFLECTIONS_H
#define GLISK_REFLECTIONS_REFLECTIONS_H

#include "resources/accumulation.h"
#include "resources/rays.h"

void reflections_add(gpu *g, const gpu_scene *s, const probe_tier *probes, const ray_batch *rays,
                     const ray_results *found, const accumulation *sums);

#endif
