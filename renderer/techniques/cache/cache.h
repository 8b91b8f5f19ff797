/* Fills the irradiance cache: traces paths, and then passes light along them from cell to cell until it settles. It is
 * made anew for each view, so a picture depends on nothing that came before. */
#ifndef GLISK_CACHE_CACHE_H
#define GLISK_CACHE_CACHE_H

#include "gpu/readback.h"
#include "resources/world_paths.h"

/* From the camera. */
irradiance_cache cache_for_view(gpu *g, const gpu_scene *s, const shadow_maps *shadows, const quality *q,
                                const view *v);

/* From points that see all around, in the static scene. Its light has made at most `bounces`. */
irradiance_cache cache_for_points(gpu *g, const gpu_scene *s, const shadow_maps *shadows, const quality *q,
                                  const vec4s *points, int count, int bounces);

/* Sets `typical` from a readback of the cache's `eyes`. */
void cache_receive_typical(gpu *g, readback *eyes, irradiance_cache *cache);

#endif
