/* The global environment on the device. */
#ifndef GLISK_PASSES_ENVIRONMENT_H
#define GLISK_PASSES_ENVIRONMENT_H

#include "pipeline/job.h"

/* Sets `sky_contents`: the keys of the maps or the colour, before they are turned or dimmed. */
void environment_identify(job *j);
void environment_prepare(job *j);

/* A sun as the request turns and dims it. */
light environment_sun(const job *j, sky_role role, size_t index);

/* Sets the uniforms of shaders/gpu_scene/sky.glsl. */
void environment_bind(const job *j, sky_role role);

#endif
