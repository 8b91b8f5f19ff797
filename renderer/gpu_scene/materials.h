/* Puts the scene's materials in the table of shaders/gpu_scene/maps.glsl. */
#ifndef GLISK_PASSES_MATERIALS_H
#define GLISK_PASSES_MATERIALS_H

#include "gpu_scene/raster.h"

texture materials_upload(const job *j);

/* The macro that shaders/gpu_scene/materials.glsl needs for these instances. */
const char *materials_macro(const job *j, selection chosen);

/* Whether shading an instance takes the macro MAPS. */
bool instance_is_mapped(const scene *world, const instance *placed);

#endif
