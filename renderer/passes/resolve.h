/* Turns the sums of all frames into the linear picture. */
#ifndef GLISK_PASSES_RESOLVE_H
#define GLISK_PASSES_RESOLVE_H

#include "passes/sums.h"

picture picture_create(gpu *g, int width, int height);

/* `filtered` stands for the sums' `light`. With `over`, the result is laid over what `out` holds. */
void resolve_picture(const job *j, const frame_sums *sums, texture filtered, bool over, const picture *out);

/* Sets the picture's `shares`. */
void resolve_shares(gpu *g, picture *out);

#endif
