/* An image and its mip chain, in four bytes a texel. */
#ifndef GLISK_ASSETS_IMAGE_MIPMAPS_H
#define GLISK_ASSETS_IMAGE_MIPMAPS_H

#include "assets/image/bitmap.h"

enum { MOST_MIP_LEVELS = 32 };

typedef struct {
    size_t first; /* texel */
    int width, height;
} mip_level;

typedef struct {
    mip_level levels[MOST_MIP_LEVELS];
    int count;
    float gain;           /* a float colour picture was divided by this to fit */
    bool shared_exponent; /* its texels are linear RGB9_E5, and not 8-bit RGBA */
} mipmaps;

size_t mipmaps_texel_count(const bitmap *image);

/* Fills `texels`. A `color` picture is averaged in linear light. It is stored as sRGB, or with a shared exponent
 * if it is opaque and brighter than white. */
bool mipmaps_build(const bitmap *image, bool color, uint8_t *texels, mipmaps *out, glisk_error *error);

#endif
