/* Lays rasterised lines and points over a path-traced picture, whose rays cannot hit them. */
#ifndef GLISK_ACCUMULATION_HAIRLINES_H
#define GLISK_ACCUMULATION_HAIRLINES_H

#include "gpu_scene/gpu_scene.h"
#include "resources/gbuffer.h"
#include "resources/picture.h"

/* Adds one of so many `frames` to `mean`, which starts out clear. */
void hairlines_add(gpu *g, const gpu_scene *s, const gbuffer *surfaces, texture visibility, int frames, texture mean);
void hairlines_lay(gpu *g, texture mean, const picture *out);

#endif
