/* The first tier of the hierarchy: rays across the screen. */
#ifndef GLISK_PASSES_SSR_H
#define GLISK_PASSES_SSR_H

#include "resources/rays.h"

/* A lit G-buffer with its pyramid, and the view that it shows. */
typedef struct {
    surface_buffer surfaces;
    view view;
    bool wall_edge_on; /* so that rays may cross it unseen */
} screen_source;

/* Marches the rays through `source`. */
void ssr_trace(const job *j, const ray_batch *rays, const screen_source *source, screen_answers *out);

#endif
