/* The later tiers of the hierarchy: finishes reflection rays through probes and the global environment. */
#ifndef GLISK_PASSES_REFLECTIONS_H
#define GLISK_PASSES_REFLECTIONS_H

#include "resources/accumulation.h"
#include "resources/rays.h"

void reflections_add(const job *j, const ray_batch *rays, const screen_answers *screen, const frame_sums *sums);

#endif
