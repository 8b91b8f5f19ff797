/* Adaptive sampling: decides which tiles of a layer each jittered frame shades.
 *
 * Most of a picture is smooth, and another frame would change nothing there. Such a tile goes inactive after the first
 * frames: it keeps its G-buffer, and its sums stand for all the frames. It sends rays until its reflection has
 * converged, and stays active as long only if that is sharp. It is reactivated when a later frame finds something in it
 * that the first ones missed. */
#ifndef GLISK_PASSES_PACE_H
#define GLISK_PASSES_PACE_H

#include "gpu_scene/raster.h"
#include "resources/accumulation.h"
#include "resources/gbuffer.h"

typedef struct {
    const accumulation *sums;
    int frames, rays_per_frame;
    texture progress; /* of each tile: shaders/accumulation/tile_progress.comp */
    texture sharp;    /* marks those whose reflection is */
    texture first_visibility;
    vec2s jitter; /* of the frame before */
} adaptive_sampler;

adaptive_sampler adaptive_begin(gpu *g, const accumulation *sums, int frames, int rays_per_frame);

/* Returns the tiles that frame `index` shades, and updates the sums' `states`. It moves the planes of the others to
 * the frame's jitter. */
tile_list adaptive_frame(gpu *g, adaptive_sampler *p, int index, const view *v, const raster_target *drawn,
                         const gbuffer *surfaces);

#endif
