/* A picture that is filled block by block. */
#ifndef GLISK_ASSETS_TEXELS_TEXEL_TARGET_H
#define GLISK_ASSETS_TEXELS_TEXEL_TARGET_H

#include "assets/bcn/bcn.h"
#include "assets/texels/sample.h"

typedef struct {
    uint8_t *texels;
    size_t width, height;
    sample_type type;
    size_t samples;      /* a texel: 4, or 3 to drop alpha */
    const char *swizzle; /* where each of four samples comes from, out of "rgba01"; NULL stands for "rgba" */
} texel_target;

/* Stores the part of a block that lies within the picture. Its `side` is 4, or 1 for its first texel alone. */
void texel_target_store(const texel_target *target, size_t left, size_t top, size_t side, const block_texels *block);

#endif
