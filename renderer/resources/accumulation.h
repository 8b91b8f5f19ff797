/* The sums over a picture's frames. shaders/diffuse/ambient.comp and reflections.comp say what each holds. */
#ifndef GLISK_PASSES_SUMS_H
#define GLISK_PASSES_SUMS_H

#include "pipeline/job.h"

typedef struct {
    texture color, ambient, albedo, guide, light, moments, shares;
    texture cover;  /* only for a layer that may show what is behind it though it covers a pixel */
    texture states; /* of each block: shaders/resources/tile_states.glsl. Its x is above 0 if the block sends rays. */
} frame_sums;

frame_sums frame_sums_create(gpu *g, int width, int height, bool sheer);
void frame_sums_bind(gpu *g, const frame_sums *sums);

/* Marks the blocks that need the rest of their reflection rays. The caller frees the marks. */
uint32_t *frame_sums_find_noise(gpu *g, const frame_sums *sums, int rays_so_far, int rays_in_all);

#endif
