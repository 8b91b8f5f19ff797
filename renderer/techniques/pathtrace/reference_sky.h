/* The table by which the path tracer aims rays at the bright parts of the sky. */
#ifndef GLISK_PASSES_REFERENCE_SKY_H
#define GLISK_PASSES_REFERENCE_SKY_H

#include "pipeline/job.h"

/* Whether diffuse light and reflections have different maps. */
bool reference_skies_apart(const job *j);

/* Whether the sky is one plain colour, which needs no table. */
bool reference_sky_plain(const job *j);

/* Reads only what key_add_sky() adds. */
void reference_sky_build(job *j);

/* Sets the uniforms of shaders/pathtrace/sky_sampling.glsl. */
void reference_sky_bind(const job *j);

#endif
