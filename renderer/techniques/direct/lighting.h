/* The direct light of punctual lights, box lights and suns. */
#ifndef GLISK_DIRECT_LIGHTING_H
#define GLISK_DIRECT_LIGHTING_H

#include "gpu_scene/gpu_scene.h"
#include "resources/gbuffer.h"
#include "resources/shadow_maps.h"

/* Fills `irradiance`. With a picture's quality it also fills `direct`, and samples soft shadows anew for each `index`.
 */
void lighting_run(gpu *g, const gpu_scene *s, const shadow_maps *shadows, const gbuffer *surfaces,
                  const quality *picture, int index);

#endif
