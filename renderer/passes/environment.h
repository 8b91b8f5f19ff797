/* The global environment on the device. */
#ifndef GLISK_PASSES_ENVIRONMENT_H
#define GLISK_PASSES_ENVIRONMENT_H

#include "passes/job.h"

/* Sets `sky_content`: the key of the map or colour, before it is turned or dimmed. */
void environment_identify(job *j);
void environment_prepare(job *j);

/* A sun as the request turns and dims it. */
light environment_sun(const job *j, size_t index);

/* Sets the uniforms of shaders/lib/sky.glsl. */
void environment_bind(const job *j);

#endif
