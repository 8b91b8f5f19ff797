/* Decides which blocks of a layer each jittered frame shades.
 *
 * Most of a picture is smooth, and another frame would change nothing there. Such a block falls asleep after the first
 * frames: it keeps its G-buffer, and its sums stand for all the frames. It stays awake while its reflection is noisy,
 * and wakes for good when a later frame finds something in it that the first ones missed. */
#ifndef GLISK_PASSES_PACE_H
#define GLISK_PASSES_PACE_H

#include "resources/accumulation.h"
#include "techniques/gbuffer/gbuffer.h"

typedef struct block_pace block_pace;

typedef struct {
    const frame_sums *sums;
    int frames, rays_per_frame;
    block_pace *blocks;
    texture first_visibility;
    vec2s jitter; /* of the frame before */
} pace;

pace pace_begin(gpu *g, const frame_sums *sums, int frames, int rays_per_frame);
void pace_end(pace *p);

/* Returns the blocks that frame `index` shades, and updates the sums' `states`. It moves the planes of the others to
 * the frame's jitter. */
block_list pace_frame(gpu *g, pace *p, int index, const view *v, const raster_target *drawn,
                      const surface_buffer *surfaces);

#endif
