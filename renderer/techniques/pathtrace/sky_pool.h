/* Points of the bright spots of the sky, all of equal light, for next-event estimation. A vertex can try several of
 * them in the time of one search of the map's distribution. */
#ifndef GLISK_PATHTRACE_SKY_POOL_H
#define GLISK_PATHTRACE_SKY_POOL_H

#include "gpu_scene/gpu_scene.h"

/* Fills a table of SKY_POOL_POINTS rows. Each seed and span gives other points, and their mean is the sky's. */
void sky_pool_fill(gpu *g, const gpu_scene *s, uint32_t seed, int span, texture pool);

#endif
