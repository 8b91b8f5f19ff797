/* Automatic exposure, by the light that falls on the surfaces in view and not by their colours. */
#ifndef GLISK_OUTPUT_METERING_H
#define GLISK_OUTPUT_METERING_H

#include "gpu_scene/gpu_scene.h"
#include "resources/gbuffer.h"
#include "resources/picture.h"

/* In stops; 0 if there is no light. `points` is the picture's view at any size. */
double metering_exposure(gpu *g, const gpu_scene *s, const gbuffer *points, const picture *shaded);

#endif
