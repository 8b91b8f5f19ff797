/* What the passes that follow rays have in common. */
#ifndef GLISK_RESOURCES_RAYS_H
#define GLISK_RESOURCES_RAYS_H

#include "gpu_scene/gpu_scene.h"
#include "resources/probe_set.h"
#include "resources/quality.h"

/* One ray from every texel of a G-buffer: number `index` of `count`. */
typedef struct {
    const gbuffer *senders;
    tile_list tiles; /* where they start */
    const quality *quality;
    bool diffuse;
    int mirror;            /* whose pixels send them, from 1; or 0 */
    bool sampled_emitters; /* each shares the emitters' light with a light sample */
    bool sampled_sky;      /* likewise the peaks of the sky */
    texture sampled_light; /* what the light samples bring */
    texture refracted[2];  /* if their light is refracted: their paths, as they leave the glass */
    texture screened;      /* if given, the first rays mark the tiles in which the screen is sure of any, and only those
                              march again */
    uint32_t seed;
    int index, count;
    vec2s jitter; /* of the probes' texels */
    bool baking;  /* it lights a probe, so nothing of the view or of the probes' volumes may count */
} ray_batch;

/* What the tiers so far found for them (RayResult in shaders/resources/ray_results.glsl), perhaps at a lower
 * resolution. */
typedef struct {
    texture light, rest;
    bool valid;
    const screen_source *marched; /* if the screen was the last to answer */
    float trust;                  /* the part of the way that they saw free, which probes need not check */
} ray_results;

/* The tiles of a frame that send a ray from every pixel, and those that send one from every fourth. */
typedef struct {
    tile_list dense, sparse;
} ray_tiles;

ray_results ray_results_create(gpu *g, int width, int height);
void ray_results_bind(gpu *g, const ray_results *found, const gbuffer *senders);

/* Sets the uniforms of the scene and of shaders/resources/rays.glsl. */
void rays_bind(gpu *g, const gpu_scene *s, const ray_batch *rays);

/* The macros that shaders/resources/hierarchy.glsl needs, and its uniforms beyond those. */
const char *hierarchy_macro(const probe_tier *probes, const ray_batch *rays);
const char *dynamic_macro(const scene *world, const probe_tier *probes, const ray_results *found);
void hierarchy_bind(gpu *g, const probe_tier *probes, const ray_batch *rays, const ray_results *found);

#endif
