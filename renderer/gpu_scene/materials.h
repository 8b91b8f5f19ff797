/* Puts the scene's materials in the table of shaders/gpu_scene/materials.glsl. */
#ifndef GLISK_GPU_SCENE_MATERIALS_H
#define GLISK_GPU_SCENE_MATERIALS_H

#include "gpu_scene/maps.h"
#include "gpu_scene/selection.h"

texture materials_upload(gpu *g, const scene *world);

/* Integrates the table of shaders/lib/bsdf.glsl. */
texture brdf_table_create(gpu *g);
texture lobe_table_create(gpu *g);

bool materials_have_lobes(const scene *world);
bool materials_have_glass(const scene *world);

/* Gives all programs those of shaders/lib/material.glsl. A bake holds no lobes, and nothing dynamic may change it. */
void materials_set_macros(gpu *g, const scene *world, bool for_bake);

/* Whether shading an instance takes the macro MAPS, and that macro if any of the chosen does. */
bool instance_is_mapped(const scene *world, const instance *placed);
const char *materials_macro(const scene *world, selection chosen);

#endif
