/* The shadow maps of all lights, and what a shader needs to add up their light (shaders/lighting/light_sums.glsl). */
#ifndef GLISK_RESOURCES_SHADOW_MAPS_H
#define GLISK_RESOURCES_SHADOW_MAPS_H

#include "gpu_scene/lights.h"
#include "resources/quality.h"

typedef struct {
    texture atlas, table;
    texture translucent_depth, translucent_transmittance; /* like the atlas, if any caster is blended */
    bool translucent;
} shadow_maps;

typedef struct {
    char text[80];
} macro_list;

macro_list lighting_macros(const light_list *lights, const shadow_maps *shadows);

/* Soft shadows take `taps` anew for each `index` of `count`, and in each `frame` of a sequence. */
void shadow_maps_bind(gpu *g, const shadow_maps *shadows, int taps, int index, int count, uint32_t frame);

#endif
