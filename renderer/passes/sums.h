/* The sums over a picture's frames. shaders/passes/ambient.comp and reflections.comp say what each holds. */
#ifndef GLISK_PASSES_SUMS_H
#define GLISK_PASSES_SUMS_H

#include "passes/job.h"

typedef struct {
    texture color, ambient, albedo, guide, light, moments, shares;
    texture cover; /* only for a layer that may show what is behind it though it covers a pixel */
} frame_sums;

frame_sums frame_sums_create(gpu *g, int width, int height, bool sheer);
void frame_sums_bind(gpu *g, const frame_sums *sums);

/* After `done` of `frames`: returns marks for the blocks that need the reflection rays of the rest. */
texture frame_sums_settle(gpu *g, const frame_sums *sums, int done, int frames, int rays_per_frame);

#endif
