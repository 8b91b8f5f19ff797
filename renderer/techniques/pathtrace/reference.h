/* The path tracer of `renderer: "reference"`. wavefront.h says how its dispatches work. */
#ifndef GLISK_PATHTRACE_REFERENCE_H
#define GLISK_PATHTRACE_REFERENCE_H

#include "gpu_scene/gpu_scene.h"
#include "gpu_scene/view.h"
#include "resources/picture.h"
#include "resources/quality.h"

typedef struct {
    double seconds; /* it stops early after so long; 0 for never */
    bool in_turns;  /* it pauses after a second, and a later call goes on */
} time_limit;

/* Makes the picture, or goes on with one that is paused. */
void reference_trace(gpu *g, const gpu_scene *s, const view *v, const quality *q, time_limit limit, picture *made);

/* The root mean square error of the displayed pixels. One sample leaves it NaN. */
double reference_noise(gpu *g, const picture *made, double exposure, tonemap_kind tonemap);

#endif
