/* What the passes that follow rays have in common. */
#ifndef GLISK_PASSES_RAYS_H
#define GLISK_PASSES_RAYS_H

#include "pipeline/job.h"

/* One ray from every texel of a G-buffer: number `index` of `count`. */
typedef struct {
    const surface_buffer *senders;
    block_list blocks; /* where they start */
    bool diffuse;
    int mirror;          /* whose pixels send them, from 1; or 0 */
    bool aimed;          /* each has a twin that is aimed at a glowing surface */
    texture aimed_light; /* what the twins bring */
    uint32_t seed;
    uint32_t frame; /* of a sequence, whose frames draw different rays; 0 for what is cached */
    int index, count;
    vec2s jitter; /* of the probes' texels */
    bool baking;  /* it lights a probe, so nothing of the view or of the probes' volumes may count */
} ray_batch;

/* What the screen pass found for them (ScreenAnswer in shaders/resources/ray_results.glsl), perhaps at a lower
 * resolution. */
typedef struct {
    texture light, rest;
    bool traced;
    float trust; /* the part of the way that it saw free, which probes need not check */
} screen_answers;

screen_answers screen_answers_create(gpu *g, int width, int height);

/* Whether anything glows brightly, and rays can find it wherever it is. */
bool rays_can_aim(const job *j);

/* Sets the uniforms of shaders/resources/rays.glsl. */
void rays_bind(const job *j, const ray_batch *rays);

/* The macro that shaders/resources/hierarchy.glsl needs, and its uniforms. */
const char *hierarchy_macro(const job *j, const ray_batch *rays);
void hierarchy_bind(const job *j, const ray_batch *rays, const screen_answers *screen);

#endif
