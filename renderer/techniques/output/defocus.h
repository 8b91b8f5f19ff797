/* Depth of field, for a picture that was shaded through a pinhole. */
#ifndef GLISK_OUTPUT_DEFOCUS_H
#define GLISK_OUTPUT_DEFOCUS_H

#include "resources/gbuffer.h"
#include "resources/picture.h"

/* The picture as the view's thin lens shows it. `centres` gives each pixel's depth. */
picture defocus(gpu *g, const view *v, const gbuffer *centres, picture sharp);

#endif
