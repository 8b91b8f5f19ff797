#include <half.h>
#include <stdlib.h>

#include "assets/bcn/bptc.h"

/* A channel of one of the four endpoints. */
enum { NO_FIELD, R0, G0, B0, R1, G1, B1, R2, G2, B2, R3, G3, B3 };

typedef struct {
    uint8_t field, first, last; /* the bits of the field that come next, in their order in the block */
} bit_run;

typedef struct {
    int subsets; /* 0 for a reserved mode */
    int endpoint_bits;
    int delta_bits[3]; /* the other endpoints are offsets from the first; 0 if they are not */
    bit_run layout[24];
} bc6h_mode;

/* By the block's first two bits, or five if those are above 1. */
// clang-format off
static const bc6h_mode modes[32] = {
    [0] = {2, 10, {5, 5, 5}, {
        {G2, 4, 4}, {B2, 4, 4}, {B3, 4, 4}, {R0, 0, 9}, {G0, 0, 9}, {B0, 0, 9}, {R1, 0, 4}, {G3, 4, 4}, {G2, 0, 3},
        {G1, 0, 4}, {B3, 0, 0}, {G3, 0, 3}, {B1, 0, 4}, {B3, 1, 1}, {B2, 0, 3}, {R2, 0, 4}, {B3, 2, 2}, {R3, 0, 4},
        {B3, 3, 3}}},
    [1] = {2, 7, {6, 6, 6}, {
        {G2, 5, 5}, {G3, 4, 4}, {G3, 5, 5}, {R0, 0, 6}, {B3, 0, 0}, {B3, 1, 1}, {B2, 4, 4}, {G0, 0, 6}, {B2, 5, 5},
        {B3, 2, 2}, {G2, 4, 4}, {B0, 0, 6}, {B3, 3, 3}, {B3, 5, 5}, {B3, 4, 4}, {R1, 0, 5}, {G2, 0, 3}, {G1, 0, 5},
        {G3, 0, 3}, {B1, 0, 5}, {B2, 0, 3}, {R2, 0, 5}, {R3, 0, 5}}},
    [2] = {2, 11, {5, 4, 4}, {
        {R0, 0, 9}, {G0, 0, 9}, {B0, 0, 9}, {R1, 0, 4}, {R0, 10, 10}, {G2, 0, 3}, {G1, 0, 3}, {G0, 10, 10}, {B3, 0, 0},
        {G3, 0, 3}, {B1, 0, 3}, {B0, 10, 10}, {B3, 1, 1}, {B2, 0, 3}, {R2, 0, 4}, {B3, 2, 2}, {R3, 0, 4}, {B3, 3, 3}}},
    [6] = {2, 11, {4, 5, 4}, {
        {R0, 0, 9}, {G0, 0, 9}, {B0, 0, 9}, {R1, 0, 3}, {R0, 10, 10}, {G3, 4, 4}, {G2, 0, 3}, {G1, 0, 4}, {G0, 10, 10},
        {G3, 0, 3}, {B1, 0, 3}, {B0, 10, 10}, {B3, 1, 1}, {B2, 0, 3}, {R2, 0, 3}, {B3, 0, 0}, {B3, 2, 2}, {R3, 0, 3},
        {G2, 4, 4}, {B3, 3, 3}}},
    [10] = {2, 11, {4, 4, 5}, {
        {R0, 0, 9}, {G0, 0, 9}, {B0, 0, 9}, {R1, 0, 3}, {R0, 10, 10}, {B2, 4, 4}, {G2, 0, 3}, {G1, 0, 3}, {G0, 10, 10},
        {B3, 0, 0}, {G3, 0, 3}, {B1, 0, 4}, {B0, 10, 10}, {B2, 0, 3}, {R2, 0, 3}, {B3, 1, 1}, {B3, 2, 2}, {R3, 0, 3},
        {B3, 4, 4}, {B3, 3, 3}}},
    [14] = {2, 9, {5, 5, 5}, {
        {R0, 0, 8}, {B2, 4, 4}, {G0, 0, 8}, {G2, 4, 4}, {B0, 0, 8}, {B3, 4, 4}, {R1, 0, 4}, {G3, 4, 4}, {G2, 0, 3},
        {G1, 0, 4}, {B3, 0, 0}, {G3, 0, 3}, {B1, 0, 4}, {B3, 1, 1}, {B2, 0, 3}, {R2, 0, 4}, {B3, 2, 2}, {R3, 0, 4},
        {B3, 3, 3}}},
    [18] = {2, 8, {6, 5, 5}, {
        {R0, 0, 7}, {G3, 4, 4}, {B2, 4, 4}, {G0, 0, 7}, {B3, 2, 2}, {G2, 4, 4}, {B0, 0, 7}, {B3, 3, 3}, {B3, 4, 4},
        {R1, 0, 5}, {G2, 0, 3}, {G1, 0, 4}, {B3, 0, 0}, {G3, 0, 3}, {B1, 0, 4}, {B3, 1, 1}, {B2, 0, 3}, {R2, 0, 5},
        {R3, 0, 5}}},
    [22] = {2, 8, {5, 6, 5}, {
        {R0, 0, 7}, {B3, 0, 0}, {B2, 4, 4}, {G0, 0, 7}, {G2, 5, 5}, {G2, 4, 4}, {B0, 0, 7}, {G3, 5, 5}, {B3, 4, 4},
        {R1, 0, 4}, {G3, 4, 4}, {G2, 0, 3}, {G1, 0, 5}, {G3, 0, 3}, {B1, 0, 4}, {B3, 1, 1}, {B2, 0, 3}, {R2, 0, 4},
        {B3, 2, 2}, {R3, 0, 4}, {B3, 3, 3}}},
    [26] = {2, 8, {5, 5, 6}, {
        {R0, 0, 7}, {B3, 1, 1}, {B2, 4, 4}, {G0, 0, 7}, {B2, 5, 5}, {G2, 4, 4}, {B0, 0, 7}, {B3, 5, 5}, {B3, 4, 4},
        {R1, 0, 4}, {G3, 4, 4}, {G2, 0, 3}, {G1, 0, 4}, {B3, 0, 0}, {G3, 0, 3}, {B1, 0, 5}, {B2, 0, 3}, {R2, 0, 4},
        {B3, 2, 2}, {R3, 0, 4}, {B3, 3, 3}}},
    [30] = {2, 6, {0, 0, 0}, {
        {R0, 0, 5}, {G3, 4, 4}, {B3, 0, 0}, {B3, 1, 1}, {B2, 4, 4}, {G0, 0, 5}, {G2, 5, 5}, {B2, 5, 5}, {B3, 2, 2},
        {G2, 4, 4}, {B0, 0, 5}, {G3, 5, 5}, {B3, 3, 3}, {B3, 5, 5}, {B3, 4, 4}, {R1, 0, 5}, {G2, 0, 3}, {G1, 0, 5},
        {G3, 0, 3}, {B1, 0, 5}, {B2, 0, 3}, {R2, 0, 5}, {R3, 0, 5}}},
    [3] = {1, 10, {0, 0, 0}, {
        {R0, 0, 9}, {G0, 0, 9}, {B0, 0, 9}, {R1, 0, 9}, {G1, 0, 9}, {B1, 0, 9}}},
    [7] = {1, 11, {9, 9, 9}, {
        {R0, 0, 9}, {G0, 0, 9}, {B0, 0, 9}, {R1, 0, 8}, {R0, 10, 10}, {G1, 0, 8}, {G0, 10, 10}, {B1, 0, 8},
        {B0, 10, 10}}},
    [11] = {1, 12, {8, 8, 8}, {
        {R0, 0, 9}, {G0, 0, 9}, {B0, 0, 9}, {R1, 0, 7}, {R0, 11, 10}, {G1, 0, 7}, {G0, 11, 10}, {B1, 0, 7},
        {B0, 11, 10}}},
    [15] = {1, 16, {4, 4, 4}, {
        {R0, 0, 9}, {G0, 0, 9}, {B0, 0, 9}, {R1, 0, 3}, {R0, 15, 10}, {G1, 0, 3}, {G0, 15, 10}, {B1, 0, 3},
        {B0, 15, 10}}},
};
// clang-format on

static int extend_sign(int value, int bits)
{
    int sign = 1 << (bits - 1);
    return (value ^ sign) - sign;
}

/* Stretches an endpoint's bits over 16. */
static int unquantize(int value, int bits, bool is_signed)
{
    if (is_signed)
        value = extend_sign(value, bits);
    if (bits == 16 || value == 0)
        return value;
    int size_bits = bits - is_signed, top = is_signed ? 0x7fff : 0xffff, size = abs(value);
    size = size >= (1 << size_bits) - 1 ? top : (2 * size + 1) * ((top + 1) / 2) >> size_bits;
    return value < 0 ? -size : size;
}

static void take_endpoints(block_bits *bits, const bc6h_mode *mode, bool is_signed, int endpoints[12])
{
    for (const bit_run *run = mode->layout; run->field != NO_FIELD; run++) {
        int *field = &endpoints[run->field - R0];
        if (run->first <= run->last)
            *field |= block_bits_take(bits, run->last - run->first + 1) << run->first;
        else
            for (int bit = run->first; bit >= run->last; bit--)
                *field |= block_bits_take(bits, 1) << bit;
    }
    for (int i = 3; i < 12 && mode->delta_bits[0]; i++)
        endpoints[i] =
            (endpoints[i % 3] + extend_sign(endpoints[i], mode->delta_bits[i % 3])) & ((1 << mode->endpoint_bits) - 1);
    for (int i = 0; i < 12; i++)
        endpoints[i] = unquantize(endpoints[i], mode->endpoint_bits, is_signed);
}

/* Scaled by 31/32 of its range, a value is the bits of a finite half float. */
static float to_float(int value, bool is_signed)
{
    int size = abs(value) * 31 >> (is_signed ? 5 : 6);
    return imath_half_to_float((uint16_t)(value < 0 ? size | 0x8000 : size));
}

void bc6h_decode(const uint8_t *block, bool is_signed, block_texels *out)
{
    block_bits bits = block_bits_load(block);
    const bc6h_mode *mode = &modes[block_bits_take(&bits, block[0] & 2 ? 5 : 2)];
    int endpoints[12] = {0}, weights[16] = {0};
    block_partition partition = {0};
    if (mode->subsets) {
        take_endpoints(&bits, mode, is_signed, endpoints);
        partition = block_partition_get(mode->subsets, block_bits_take(&bits, mode->subsets == 2 ? 5 : 0));
        block_weights_take(&bits, mode->subsets == 2 ? 3 : 4, partition.anchors, weights);
    }
    for (int i = 0; i < 16; i++) {
        const int *pair = &endpoints[6 * (partition.subsets >> 2 * i & 1)];
        for (int c = 0; c < 3; c++)
            out->floats[i][c] = to_float(block_blend(pair[c], pair[3 + c], weights[i]), is_signed);
    }
}
