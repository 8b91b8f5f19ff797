/* Decoders of one compressed block: 4 x 4 texels of RGBA, row by row. */
#ifndef GLISK_ASSETS_BCN_DDS_BLOCKS_H
#define GLISK_ASSETS_BCN_DDS_BLOCKS_H

#include <stdbool.h>
#include <stdint.h>

typedef union {
    uint8_t u8[16][4];
    uint16_t u16[16][4];
    float floats[16][4];
} block_texels;

/* These fill `u8`. Signed values, -1 to 1, become 0 to 255. BC4 fills only red, and BC5 red and green. */
void bc1_decode(const uint8_t *block, block_texels *out);
void bc2_decode(const uint8_t *block, block_texels *out);
void bc3_decode(const uint8_t *block, block_texels *out);
void bc4_decode(const uint8_t *block, block_texels *out);
void bc4_signed_decode(const uint8_t *block, block_texels *out);
void bc5_decode(const uint8_t *block, block_texels *out);
void bc5_signed_decode(const uint8_t *block, block_texels *out);
void bc7_decode(const uint8_t *block, block_texels *out);

/* These fill the red, green and blue of `floats`. */
void bc6h_decode(const uint8_t *block, block_texels *out);
void bc6h_signed_decode(const uint8_t *block, block_texels *out);

#endif
