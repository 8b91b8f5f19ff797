/* With one ray a pixel to spend, a smooth stretch of a rough surface gets by with one for every four. */
#ifndef GLISK_PASSES_THINNING_H
#define GLISK_PASSES_THINNING_H

#include "pipeline/job.h"

typedef struct {
    block_list dense, thin;
} ray_blocks;

/* Divides the blocks that have any of the `albedo` that rays answer. */
ray_blocks thinning_divide(gpu *g, const surface_buffer *surfaces, texture albedo);

#endif
