/* Draws every light's shadow maps into one atlas. */
#ifndef GLISK_PASSES_SHADOWS_H
#define GLISK_PASSES_SHADOWS_H

#include "pipeline/job.h"

/* Instances with a flag of `left_out` cast no shadow. */
shadow_maps shadows_draw(const job *j, unsigned left_out);

#endif
