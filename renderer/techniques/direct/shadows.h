/* Draws every light's shadow maps into one atlas. */
#ifndef GLISK_DIRECT_SHADOWS_H
#define GLISK_DIRECT_SHADOWS_H

#include "gpu_scene/gpu_scene.h"
#include "resources/shadow_maps.h"

/* Instances with a flag of `left_out` cast no shadow. */
shadow_maps shadows_draw(gpu *g, const gpu_scene *s, unsigned left_out);

#endif
