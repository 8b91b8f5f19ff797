/* The second tier, when `rays.enabled`: rays through the scene's triangles. */
#ifndef GLISK_PASSES_WORLD_RAYS_H
#define GLISK_PASSES_WORLD_RAYS_H

#include "resources/rays.h"

/* Completes the screen's answers. The result is on the stack of textures. */
screen_answers world_rays_trace(const job *j, const ray_batch *rays, const screen_answers *screen);

#endif
