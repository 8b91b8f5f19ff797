/* The second tier, when `rays.enabled`: rays through the scene's triangles. */
#ifndef GLISK_REFLECTIONS_WORLD_RAYS_H
#define GLISK_REFLECTIONS_WORLD_RAYS_H

#include "resources/world_paths.h"

/* Completes what the screen found. The result is on the stack of textures. */
ray_results world_rays_trace(gpu *g, const gpu_scene *s, const shadow_maps *shadows, const irradiance_cache *cache,
                             const ray_batch *rays, const ray_results *found);

#endif
