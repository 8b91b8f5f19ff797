/* The S3TC and RGTC blocks of the Khronos Data Format Specification. */
#include <string.h>

#include "assets/bcn/bcn.h"
#include "base/little_endian.h"

static void unpack_565(uint32_t color, uint8_t rgba[4])
{
    uint32_t red = color >> 11, green = color >> 5 & 63, blue = color & 31;
    rgba[0] = (uint8_t)(red << 3 | red >> 2);
    rgba[1] = (uint8_t)(green << 2 | green >> 4);
    rgba[2] = (uint8_t)(blue << 3 | blue >> 2);
    rgba[3] = 255;
}

/* In BC1 alone, endpoints in rising order mean three colours and a transparent black. */
static void decode_colors(const uint8_t *block, bool may_be_transparent, block_texels *out)
{
    uint32_t first = little_endian(block, 2), second = little_endian(block + 2, 2);
    uint8_t palette[4][4];
    unpack_565(first, palette[0]);
    unpack_565(second, palette[1]);
    bool three = may_be_transparent && first <= second;
    for (int c = 0; c < 4; c++) {
        int a = palette[0][c], b = palette[1][c];
        palette[2][c] = (uint8_t)(three ? (a + b + 1) / 2 : (2 * a + b + 1) / 3);
        palette[3][c] = (uint8_t)(three ? 0 : (a + 2 * b + 1) / 3);
    }
    uint32_t indices = little_endian(block + 4, 4);
    for (int i = 0; i < 16; i++)
        memcpy(out->u8[i], palette[indices >> 2 * i & 3], 4);
}

/* Counts a signed endpoint from -127, which -128 stands for too. */
static int endpoint_level(uint8_t byte, bool is_signed)
{
    if (!is_signed)
        return byte;
    return byte == 128 ? 0 : (byte ^ 128) - 1;
}

static void decode_channel(const uint8_t *block, bool is_signed, int channel, block_texels *out)
{
    int a = endpoint_level(block[0], is_signed), b = endpoint_level(block[1], is_signed), top = is_signed ? 254 : 255;
    int flip = is_signed ? 128 : 0, steps = (block[0] ^ flip) > (block[1] ^ flip) ? 7 : 5;
    uint8_t palette[8] = {[6] = 0, [7] = 255};
    for (int i = 0; i <= steps; i++) {
        int toward_b = i < 2 ? i * steps : i - 1;
        palette[i] = (uint8_t)(((a * (steps - toward_b) + b * toward_b) * 255 + steps * top / 2) / (steps * top));
    }
    uint64_t indices = little_endian(block + 2, 3) | (uint64_t)little_endian(block + 5, 3) << 24;
    for (int i = 0; i < 16; i++)
        out->u8[i][channel] = palette[indices >> 3 * i & 7];
}

void bc1_decode(const uint8_t *block, bool is_signed, block_texels *out)
{
    (void)is_signed;
    decode_colors(block, true, out);
}

void bc2_decode(const uint8_t *block, bool is_signed, block_texels *out)
{
    (void)is_signed;
    decode_colors(block + 8, false, out);
    for (int i = 0; i < 16; i++)
        out->u8[i][3] = (uint8_t)((block[i / 2] >> i % 2 * 4 & 15) * 17);
}

void bc3_decode(const uint8_t *block, bool is_signed, block_texels *out)
{
    decode_colors(block + 8, false, out);
    decode_channel(block, is_signed, 3, out);
}

void bc4_decode(const uint8_t *block, bool is_signed, block_texels *out)
{
    decode_channel(block, is_signed, 0, out);
}

void bc5_decode(const uint8_t *block, bool is_signed, block_texels *out)
{
    decode_channel(block, is_signed, 0, out);
    decode_channel(block + 8, is_signed, 1, out);
    for (int i = 0; is_signed && i < 16; i++)
        out->u8[i][2] = 128; /* a signed 0 */
}
