/* Turns the sums of all frames into the linear picture. */
#ifndef GLISK_ACCUMULATION_RESOLVE_H
#define GLISK_ACCUMULATION_RESOLVE_H

#include "gpu/tiles.h"
#include "gpu_scene/view.h"
#include "resources/accumulation.h"
#include "resources/picture.h"

/* A layer is the first of a picture, is laid over it, or adds more light to the last. */
typedef enum { BLEND_FIRST, BLEND_OVER, BLEND_ADDED } layer_blend;

/* The sums are of `part` of the picture, and only `kept` is written. */
void resolve_picture(gpu *g, const accumulation *sums, filtered_light filtered, layer_blend blend, region part,
                     region kept, const picture *out);

#endif
