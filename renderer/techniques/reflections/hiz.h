/* The depth pyramid of shaders/resources/hiz.glsl. */
#ifndef GLISK_PASSES_PYRAMID_H
#define GLISK_PASSES_PYRAMID_H

#include "pipeline/job.h"

texture pyramid_create(gpu *g, int width, int height);

/* Builds the levels above the pixels. */
void pyramid_build(gpu *g, const surface_buffer *surfaces);

void pyramid_bind(gpu *g, const surface_buffer *surfaces);

#endif
