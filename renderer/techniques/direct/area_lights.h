/* Samples the lights that have an area: emissive triangles, video screens and the sky's peaks. The BVH gives their
 * shadows. */
#ifndef GLISK_DIRECT_AREA_LIGHTS_H
#define GLISK_DIRECT_AREA_LIGHTS_H

#include "resources/irradiance_grid.h"
#include "resources/rays.h"

/* Stores the mean of `rounds` samples of the emitters in the rays' `sampled_light`. */
void emitters_sample(gpu *g, const gpu_scene *s, const ray_batch *rays, int rounds);

/* Adds the reflection of the sky's peaks to that. */
void sky_sample_peaks(gpu *g, const gpu_scene *s, const ray_batch *rays);

/* Adds the screens' specular reflection to that. With `mean`, to the mean that the image `screen_specular` shows. */
void screens_sample_specular(gpu *g, const gpu_scene *s, const ray_batch *rays, bool mean);

/* Adds to the grid's `bounce`: `rays.count` samples of the screens that are area lights, or the light of the others. */
void screens_sample_diffuse(gpu *g, const gpu_scene *s, ray_batch rays, const irradiance_grid *light);
void screens_add_emitter_uv(gpu *g, const gpu_scene *s, const ray_batch *rays, const irradiance_grid *light);

#endif
