/* Variable-rate rays: with one ray a pixel to spend, a smooth stretch of a rough surface gets by with one in four. */
#ifndef GLISK_REFLECTIONS_RAY_RATE_H
#define GLISK_REFLECTIONS_RAY_RATE_H

#include "resources/rays.h"

/* Divides the tiles that have any of the `albedo` that rays answer. */
ray_tiles ray_rate_choose(gpu *g, const gbuffer *surfaces, texture albedo);

#endif
