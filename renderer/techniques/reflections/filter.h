/* Takes the noise out of rough reflections, or blurs mirror reflections by roughness. */
#ifndef GLISK_PASSES_FILTER_H
#define GLISK_PASSES_FILTER_H

#include "resources/accumulation.h"
#include "techniques/reflections/ray_rate.h"

/* Like the sums' `light`, and like their `shares` in w. */
typedef struct {
    texture light, caught;
} filtered_light;

/* It may overwrite the sums' `light`. `surfaces` is any one of the frames. */
filtered_light filter_reflections(const job *j, const surface_buffer *surfaces, const frame_sums *sums,
                                  const ray_blocks *blocks, int rays_per_pixel);

#endif
