/* The sums over a picture's frames. shaders/diffuse/upsample.comp and reflections.comp say what each holds. */
#ifndef GLISK_RESOURCES_ACCUMULATION_H
#define GLISK_RESOURCES_ACCUMULATION_H

#include "gpu/tiles.h"

typedef struct {
    texture color, ambient, albedo, guide, light, moments, shares;
    texture cover; /* only for a layer that may show what is behind it though it covers a pixel */
    texture unlit; /* only for a scene with unlit surfaces: their part of `color` */
    texture uncovered, uncovered_moments; /* only for refracted light before a backdrop: how much of that shows */
    texture weights;                      /* only for a layer behind blended ones: shaders/lib/sample_weights.glsl */
    texture screened;                     /* marks the tiles in which the screen was sure of one of the first rays */
    texture states; /* of each tile: shaders/resources/tile_states.glsl. Its x is above 0 if the tile sends rays. */
} accumulation;

/* Like the sums' `light`, and like their `shares` in w. */
typedef struct {
    texture light, caught;
    texture uncovered;
} filtered_light;

accumulation accumulation_create(gpu *g, int width, int height, bool translucent);
void accumulation_bind(gpu *g, const accumulation *sums);

#endif
