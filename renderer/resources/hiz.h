/* The hierarchical depth of shaders/resources/hiz.glsl. */
#ifndef GLISK_RESOURCES_HIZ_H
#define GLISK_RESOURCES_HIZ_H

#include "resources/gbuffer.h"

texture hiz_create(gpu *g, int width, int height);

/* Builds the levels above the pixels. */
void hiz_build(gpu *g, const gbuffer *surfaces);
void hiz_bind(gpu *g, const gbuffer *surfaces);

#endif
