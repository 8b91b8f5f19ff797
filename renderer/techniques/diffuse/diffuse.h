/* Gathers diffuse light at a sparse grid of points, through the same tiers as reflections. */
#ifndef GLISK_DIFFUSE_DIFFUSE_H
#define GLISK_DIFFUSE_DIFFUSE_H

#include "resources/accumulation.h"
#include "resources/irradiance_grid.h"
#include "resources/world_paths.h"

/* Adds one ray a point; the ray of index 0 starts afresh. The points' `ambient` becomes the estimate so far. */
void diffuse_add(gpu *g, const gpu_scene *s, const probe_tier *probes, const ray_batch *rays, const ray_results *found,
                 const irradiance_grid *light);

/* How many rays each tile's points send after the first, and whether at half rate. */
typedef struct {
    texture counts;
    ray_batch pilot;
    int most[2]; /* rays that it gives a point, at full and at half rate */
} ray_plan;

/* Decides that, from the light that the pilot has gathered. */
ray_plan diffuse_plan(gpu *g, const gpu_scene *s, const irradiance_cache *cache, const ray_batch *pilot,
                      const irradiance_grid *light);

/* The tiles of one rate that want more than `done` rays. */
tile_list ray_plan_tiles(gpu *g, const ray_plan *plan, bool half_rate, int done);

/* Adds `count` world-space rays a point, from the batch's `index`, which counts within `plan` if that is given. Those
 * that meet nothing go on to `probes`, if given.
 */
void diffuse_trace(gpu *g, const gpu_scene *s, const shadow_maps *shadows, const irradiance_cache *cache,
                   const probe_tier *probes, const ray_batch *rays, int count, const ray_plan *plan,
                   const irradiance_grid *light);

/* Pools the rays of neighbouring points. */
void diffuse_filter(gpu *g, const irradiance_grid *light, const ray_tiles *points, int rounds);

/* Carries the light to the `ambient` of a G-buffer that shows the same things more finely. With `sums`, it also adds
 * the frame to them, all but its reflection rays. */
void diffuse_upsample(gpu *g, const gpu_scene *s, const quality *q, const irradiance_grid *light,
                      const gbuffer *surfaces, vec2s jitter, const accumulation *sums);

#endif
