#include "assets/texels/texel_format.h"

#include <half.h>
#include <math.h>
#include <string.h>

#include "base/little_endian.h"

/* Each is a half float without the sign and the lowest bits. */
void unpack_r11g11b10(uint32_t texel, float rgb[3])
{
    rgb[0] = imath_half_to_float((uint16_t)((texel & 0x7ff) << 4));
    rgb[1] = imath_half_to_float((uint16_t)((texel >> 11 & 0x7ff) << 4));
    rgb[2] = imath_half_to_float((uint16_t)(texel >> 22 << 5));
}

void unpack_rgb9e5(uint32_t texel, float rgb[3])
{
    enum { MANTISSA_BITS = 9, EXPONENT_BIAS = 15 };
    float unit = ldexpf(1, (int)(texel >> 27) - EXPONENT_BIAS - MANTISSA_BITS);
    for (int c = 0; c < 3; c++)
        rgb[c] = (float)(texel >> c * MANTISSA_BITS & 0x1ff) * unit;
}

static void unpack_masks(const texel_format *format, const uint8_t *block, block_texels *out)
{
    uint32_t texel = little_endian(block, format->block_bytes);
    for (int c = 0; c < format->channels; c++) {
        uint64_t mask = format->masks[c], top = format->type == SAMPLE_U8 ? 255 : 65535;
        uint64_t value = mask ? ((texel & mask) * top + mask / 2) / mask : 0;
        if (format->type == SAMPLE_U8)
            out->u8[0][c] = (uint8_t)value;
        else
            out->u16[0][c] = (uint16_t)value;
    }
}

static void unpack_samples(const texel_format *format, const uint8_t *block, block_texels *out)
{
    int size = format->block_bytes / format->channels;
    for (int c = 0; c < format->channels; c++, block += size) {
        uint32_t value = little_endian(block, size);
        if (format->type == SAMPLE_U8)
            out->u8[0][c] = (uint8_t)value;
        else if (format->type == SAMPLE_U16)
            out->u16[0][c] = (uint16_t)value;
        else if (size == 2)
            out->floats[0][c] = imath_half_to_float((uint16_t)value);
        else
            memcpy(&out->floats[0][c], &value, sizeof value);
    }
}

/* One channel is grey, and only four have alpha. */
static void complete_texel(const texel_format *format, int i, block_texels *out)
{
    for (int c = format->channels == 2 ? 3 : format->channels; c < 4; c++) {
        if (format->type == SAMPLE_U8)
            out->u8[i][c] = c == 3 ? UINT8_MAX : out->u8[i][0];
        else if (format->type == SAMPLE_U16)
            out->u16[i][c] = c == 3 ? UINT16_MAX : out->u16[i][0];
        else
            out->floats[i][c] = c == 3 ? 1 : out->floats[i][0];
    }
}

static void decode_block(const texel_format *format, const uint8_t *block, block_texels *out)
{
    if (format->decompress)
        format->decompress(block, format->is_signed, out);
    else if (format->unpack)
        format->unpack(little_endian(block, 4), out->floats[0]);
    else if (format->masks[0])
        unpack_masks(format, block, out);
    else
        unpack_samples(format, block, out);
    for (int i = 0; i < (format->decompress ? 16 : 1); i++)
        complete_texel(format, i, out);
}

static size_t block_side(const texel_format *format)
{
    return format->decompress ? 4 : 1;
}

size_t texel_format_bytes(const texel_format *format, size_t width, size_t height)
{
    size_t side = block_side(format);
    return (width + side - 1) / side * ((height + side - 1) / side) * (size_t)format->block_bytes;
}

void texel_format_decode(const texel_format *format, const uint8_t *blocks, const texel_target *target)
{
    size_t side = block_side(format);
    block_texels decoded = {.floats = {{0}}}; /* which gives a format of two channels its blue */
    for (size_t top = 0; top < target->height; top += side) {
        for (size_t left = 0; left < target->width; left += side, blocks += format->block_bytes) {
            decode_block(format, blocks, &decoded);
            texel_target_store(target, left, top, side, &decoded);
        }
    }
}
