/* The irradiance on the scene's surfaces, in a hash grid (shaders/resources/irradiance_cache.glsl). */
#ifndef GLISK_RESOURCES_IRRADIANCE_CACHE_H
#define GLISK_RESOURCES_IRRADIANCE_CACHE_H

#include "gpu/texture.h"
#include "gpu_scene/view.h"

typedef struct {
    texture keys, direct, indirect; /* a texel for each slot */
    texture eyes;                   /* cells grow with the distance from the nearest. `typical` follows them. */
    int eye_count;
    vec4s
        growth;  /* a cell's width at an eye, and for each metre from it; the view's radius there, and for each metre */
    vec4s axis;  /* of the view; 0 if the eyes see all around */
    vec3s shift; /* of the grid, in cells */
    float typical; /* luminance of the indirect light that the eyes see, if the host has asked for it */
} irradiance_cache;

void irradiance_cache_bind(gpu *g, const irradiance_cache *cache);

#endif
