/* Block compression, BC1 to BC7, which OpenGL calls S3TC, RGTC and BPTC. A block is 4 x 4 texels of RGBA, row by row.
 */
#ifndef GLISK_ASSETS_BCN_BCN_H
#define GLISK_ASSETS_BCN_BCN_H

#include <stdbool.h>
#include <stdint.h>

typedef union {
    uint8_t u8[16][4];
    uint16_t u16[16][4];
    float floats[16][4];
} block_texels;

/* Only BC4, BC5 and BC6H have a signed form. */
typedef void bcn_decoder(const uint8_t *block, bool is_signed, block_texels *out);

/* These fill `u8`. Signed values, -1 to 1, become 0 to 255. BC4 fills only red, and BC5 red and green. */
bcn_decoder bc1_decode, bc2_decode, bc3_decode, bc4_decode, bc5_decode, bc7_decode;

/* Fills the red, green and blue of `floats`. */
bcn_decoder bc6h_decode;

/* For the least squared error. An opaque block stays exactly opaque. */
void bc7_encode_block(const uint8_t rgba[64], uint8_t block[16]);

#endif
