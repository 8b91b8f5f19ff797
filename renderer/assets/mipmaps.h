/* A picture and all its halvings, as 8-bit RGBA. */
#ifndef GLISK_ASSETS_MIPMAPS_H
#define GLISK_ASSETS_MIPMAPS_H

#include "assets/bitmap.h"

enum { MOST_MIP_LEVELS = 32 };

typedef struct {
    size_t first; /* texel */
    int width, height;
} mip_level;

typedef struct {
    mip_level levels[MOST_MIP_LEVELS];
    int count;
    float gain; /* a float colour picture was divided by this to fit */
} mipmaps;

size_t mipmaps_texel_count(const bitmap *image);

/* Fills `texels`. A `color` picture is stored as sRGB and averaged in linear light. */
bool mipmaps_build(const bitmap *image, bool color, uint8_t *texels, mipmaps *out, glisk_error *error);

#endif
