/* The texel formats of GPUs, which DDS and KTX2 files hold under different numbers. */
#ifndef GLISK_ASSETS_TEXELS_TEXEL_FORMAT_H
#define GLISK_ASSETS_TEXELS_TEXEL_FORMAT_H

#include "assets/texels/texel_target.h"

/* Three floats that share 32 bits, with red in the lowest. */
typedef void float_unpacker(uint32_t texel, float rgb[3]);
float_unpacker unpack_r11g11b10, unpack_rgb9e5;

/* A block is 4 x 4 texels if the format is compressed, and else one. */
typedef struct {
    int block_bytes;
    sample_type type;
    int channels;
    bcn_decoder *decompress;
    bool is_signed;
    uint32_t masks[4]; /* of R, G, B and A in a packed texel; all 0 if the samples simply follow each other */
    float_unpacker *unpack;
} texel_format;

size_t texel_format_bytes(const texel_format *format, size_t width, size_t height);

/* Fills the target from texel_format_bytes of blocks. One channel becomes grey, and only four have alpha. */
void texel_format_decode(const texel_format *format, const uint8_t *blocks, const texel_target *target);

#endif
