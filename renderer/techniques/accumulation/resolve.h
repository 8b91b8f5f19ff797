/* Turns the sums of all frames into the linear picture. */
#ifndef GLISK_PASSES_RESOLVE_H
#define GLISK_PASSES_RESOLVE_H

#include "techniques/reflections/filter.h"

picture picture_create(gpu *g, int width, int height);

/* With `over`, the result is laid over what `out` holds. */
void resolve_picture(const job *j, const frame_sums *sums, filtered_light filtered, bool over, const picture *out);

/* Sets the picture's `shares` and `typical_light`. */
void resolve_figures(gpu *g, picture *out);

#endif
