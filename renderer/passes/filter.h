/* Takes the noise out of rough reflections, or blurs mirror reflections by roughness. */
#ifndef GLISK_PASSES_FILTER_H
#define GLISK_PASSES_FILTER_H

#include "passes/sums.h"

/* Returns a texture like the sums' `light`, which it may overwrite. `surfaces` is any one of the frames. */
texture filter_reflections(const job *j, const surface_buffer *surfaces, const frame_sums *sums, int rays_per_pixel);

#endif
