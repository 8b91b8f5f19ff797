/* What the shaders that follow paths through the BVH have in common (shaders/resources/world_path.glsl). */
#ifndef GLISK_RESOURCES_WORLD_PATHS_H
#define GLISK_RESOURCES_WORLD_PATHS_H

#include "resources/irradiance_cache.h"
#include "resources/rays.h"
#include "resources/shadow_maps.h"

/* Selects such a program, with more macros between commas, and binds the scene, its shadows and the cache. */
void world_paths_use(gpu *g, const char *program, const char *macros, const gpu_scene *s, const shadow_maps *shadows,
                     const irradiance_cache *cache, const ray_batch *rays);

#endif
