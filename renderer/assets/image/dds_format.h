/* The pixel formats of DDS files. */
#ifndef GLISK_ASSETS_IMAGE_DDS_FORMAT_H
#define GLISK_ASSETS_IMAGE_DDS_FORMAT_H

#include "assets/bcn/dds_blocks.h"
#include "assets/image/bitmap.h"

/* A block is 4 x 4 texels if the format is compressed, and else one. */
typedef struct {
    int block_bytes;
    sample_type type;
    int channels;
    void (*decompress)(const uint8_t *block, block_texels *out);
    uint32_t masks[4]; /* of R, G, B and A in a packed texel; all 0 if the samples simply follow each other */
} dds_format;

/* These return false for a format that cannot be read. */
bool dds_format_from_dxgi(uint32_t number, dds_format *format);
bool dds_format_from_code(uint32_t four_characters, dds_format *format);
bool dds_format_from_masks(uint32_t bits, const uint32_t masks[4], dds_format *format);

/* Fills each texel of the block. `out` starts zeroed, which gives a format of two channels its blue. */
void dds_format_decode(const dds_format *format, const uint8_t *block, block_texels *out);

#endif
