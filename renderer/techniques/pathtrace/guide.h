/* Learns where light comes from, for shaders/lighting/guide.glsl. It learns from paths of its own before the
 * first sample and never changes after, so the picture has no bias and does not depend on its turns. */
#ifndef GLISK_PATHTRACE_GUIDE_H
#define GLISK_PATHTRACE_GUIDE_H

#include "techniques/pathtrace/wavefront.h"

/* Trees that favour no direction. */
texture guide_trees_create(gpu *g, const view *v, const quality *q);

path_guide guide_of(texture trees, const view *v, const quality *q);

/* Fills `w->guide`, unless the picture has too few paths to pay for that. */
void guide_learn(gpu *g, const wavefront *w);

#endif
