/* An encoder of BC7, which OpenGL calls BPTC. */
#ifndef GLISK_ASSETS_BCN_BC7_H
#define GLISK_ASSETS_BCN_BC7_H

#include <stdint.h>

/* Encodes 4 by 4 texels, rows from the top, for the least squared error. An opaque block stays exactly opaque. */
void bc7_encode_block(const uint8_t rgba[64], uint8_t block[16]);

#endif
