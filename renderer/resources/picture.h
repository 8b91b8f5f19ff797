/* The shaded view in linear light, premultiplied by coverage, with no background. */
#ifndef GLISK_RESOURCES_PICTURE_H
#define GLISK_RESOURCES_PICTURE_H

#include "gpu/readback.h"

typedef struct {
    texture color, reflection, sources;
    texture cover; /* how much of the background it hides, by colour; how much of a pixel shows a surface */
    /* Only for a scene with unlit surfaces: their colour, which `color` leaves out, and how much of a pixel shows one
     * in front. */
    texture unlit;
    double shares[4]; /* of planar reflections, the screen, probes and rays, over the pixels that show a surface */
    double cost_ms;
    bool cost_in_doubt; /* it includes the compiling of shaders */
    int traced_samples; /* by the path tracer */
    texture odd;        /* the colour by every other one of them */
    texture guide;      /* of its paths, if it traces them in turns */
    double noise;       /* that it left */
    bool paused;        /* its textures still hold sums */
} picture;

picture picture_create(gpu *g, int width, int height, bool with_unlit);

/* Sets `shares`. */
void picture_measure(gpu *g, picture *out);

/* The same in two steps, so that it needs no wait of its own. */
readback picture_measure_begin(gpu *g, const picture *measured);
void picture_measure_end(gpu *g, readback *sums, picture *out);

#endif
