/* The red of a picture, averaged down to as many heights as a mesh can show. */
#ifndef GLISK_SCENE_GEOMETRY_HEIGHT_FIELD_H
#define GLISK_SCENE_GEOMETRY_HEIGHT_FIELD_H

#include "assets/image/bitmap.h"
#include "assets/store/asset_cache.h"

typedef struct {
    int width, height;
    float values[];
} height_field;

/* For samples that lie `spacing` texels apart, across and down. The cache owns it. NULL when out of memory. */
const height_field *height_field_find(asset_cache *cache, const bitmap *picture, const digest *content,
                                      const double spacing[2]);

/* Bilinear. Along u and along v, the field either repeats or ends. */
float height_field_sample(const height_field *field, const double uv[2], const bool repeats[2]);

#endif
