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

/* How many of the chain's first texels are the image's own bytes, which a caller may take from there. */
size_t mipmaps_texels_as_stored(const bitmap *image, float alpha_cutoff);

/* Fills `texels`, but for the first `skipped` of those. A `color` picture is averaged in linear light. It is stored as
 * sRGB, or with a shared exponent if it is brighter than white and its alpha does not count.
 *
 * With an `alpha_cutoff` of 0, alpha is data or ignored. Below 0 it is opacity, and weighs the colour. Above 0 the
 * picture is a cut-out: each level but the first holds the share of texels that reach the cutoff, and their colour. */
bool mipmaps_build(const bitmap *image, bool color, float alpha_cutoff, size_t skipped, uint8_t *texels, mipmaps *out,
                   glisk_error *error);

#endif
