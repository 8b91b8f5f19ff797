/* Turns the sums of all frames into the linear picture. */
#ifndef GLISK_ACCUMULATION_RESOLVE_H
#define GLISK_ACCUMULATION_RESOLVE_H

#include "resources/accumulation.h"
#include "resources/picture.h"

/* With `over`, the result is laid over what `out` holds. */
void resolve_picture(gpu *g, const accumulation *sums, filtered_light filtered, bool over, const picture *out);

#endif
