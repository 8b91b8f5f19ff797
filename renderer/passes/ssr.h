/* The first tier of the hierarchy: rays across the screen. */
#ifndef GLISK_PASSES_SSR_H
#define GLISK_PASSES_SSR_H

#include "passes/rays.h"
#include "passes/view.h"

/* Marches the rays through `source`, which was captured from `seen_from` and has its pyramid. */
void ssr_trace(const job *j, const ray_batch *rays, const surface_buffer *source, const view *seen_from,
               screen_answers *out);

#endif
