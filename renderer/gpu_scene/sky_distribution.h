/* The table by which directions are drawn from the sky's brightness (shaders/gpu_scene/sky_sampling.glsl). */
#ifndef GLISK_GPU_SCENE_SKY_DISTRIBUTION_H
#define GLISK_GPU_SCENE_SKY_DISTRIBUTION_H

#include "gpu_scene/environment.h"

/* A sky of one plain colour has no rows. */
typedef struct {
    texture shares;
    int columns, rows;
} sky_distribution;

/* With `peaks`, only of what the tiers leave to samples: the light above environment_peak_level(), but for suns. */
sky_distribution sky_distribution_build(gpu *g, const environment *e, bool peaks);
void sky_distribution_bind(gpu *g, const sky_distribution *grid, const environment *e);

#endif
