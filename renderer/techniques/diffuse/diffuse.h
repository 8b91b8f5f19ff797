/* Gathers diffuse light at the texels of a sparse G-buffer, through the same tiers as reflections. */
#ifndef GLISK_PASSES_DIFFUSE_H
#define GLISK_PASSES_DIFFUSE_H

#include "resources/rays.h"

/* As shaders/resources/irradiance.glsl describes. */
typedef struct {
    texture position, shape; /* of the points */
    texture sky, bounce, tally, screens;
    int square; /* the side of each probe among the points; 0 if they are of one view */
} gathered_light;

gathered_light gathered_light_create(const job *j, int width, int height);

/* The same points, with new means of zero. */
gathered_light gathered_light_renewed(gpu *g, gathered_light light);

/* Copies the points' places, so that their G-buffer need not be kept. */
void gathered_light_place(gpu *g, const gathered_light *light, const surface_buffer *points);
void gathered_light_bind(gpu *g, const gathered_light *light);

/* Adds one ray a point; the ray of index 0 starts afresh. The points' `ambient` becomes the estimate so far. */
void diffuse_add(const job *j, const ray_batch *rays, const screen_answers *screen, const gathered_light *light);

/* Pools the rays of neighbouring points. `rounds` is even, so that the result ends where it started. */
void diffuse_filter(gpu *g, const gathered_light *light, const block_list *points, int rays_per_point, int rounds);

#endif
