/* Takes the noise out of rough reflections, or blurs mirror reflections by roughness. */
#ifndef GLISK_REFLECTIONS_FILTER_H
#define GLISK_REFLECTIONS_FILTER_H

#include "resources/accumulation.h"
#include "resources/rays.h"

typedef struct {
    const quality *quality;
    int blur_levels; /* if its rays are `mirror_rays` */
    bool catchers;
} filter_settings;

/* It may overwrite the sums' `light`. `surfaces` is any one of the frames. */
filtered_light filter_reflections(gpu *g, const gbuffer *surfaces, const accumulation *sums, const ray_tiles *tiles,
                                  filter_settings settings);

/* No pixel reads one that is further away. */
int filter_reach(const quality *q, int blur_levels);

#endif
