/* The first tier of the hierarchy: rays across the screen. */
#ifndef GLISK_REFLECTIONS_SSR_H
#define GLISK_REFLECTIONS_SSR_H

#include "resources/rays.h"

/* Marches the rays through `source`, which is a mirror's view if they are `mirrored` in one. A ray that leaves the
 * screen is returned unknown, with how far it was seen. */
void ssr_trace(gpu *g, const gpu_scene *s, const ray_batch *rays, const screen_source *source, const mirror *mirrored,
               ssr_settings ssr, ray_results *out);

#endif
