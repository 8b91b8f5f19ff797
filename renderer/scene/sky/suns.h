/* Takes small, very bright regions out of a map, so that they cast shadows and do not sparkle. */
#ifndef GLISK_SCENE_SKY_SUNS_H
#define GLISK_SCENE_SKY_SUNS_H

#include "scene/sky/sky.h"

/* Fills `out->suns`. If there are any, `*rest` becomes a copy of the map's texels without them, which the caller frees;
 * otherwise it is NULL. False when out of memory. */
bool sky_suns_extract(const hdr_image *map, sky *out, float **rest);

#endif
