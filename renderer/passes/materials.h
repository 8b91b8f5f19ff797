/* Puts the scene's materials in the table of shaders/lib/maps.glsl. */
#ifndef GLISK_PASSES_MATERIALS_H
#define GLISK_PASSES_MATERIALS_H

#include "passes/job.h"

texture materials_upload(const job *j);

/* Whether shading an instance takes the macro MAPS. */
bool instance_is_mapped(const scene *world, const instance *placed);

#endif
