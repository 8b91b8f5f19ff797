#include <string.h>

#include "assets/bcn/bptc.h"

typedef struct {
    int subsets;
    int partition_bits, rotation_bits, selector_bits, color_bits, alpha_bits;
    int endpoints_per_p_bit; /* how many endpoints share one more, lowest bit; 0 if there is none */
    int index_bits, second_index_bits;
} bc7_mode;

static const bc7_mode modes[8] = {
    {3, 4, 0, 0, 4, 0, 1, 3, 0}, {2, 6, 0, 0, 6, 0, 2, 3, 0}, {3, 6, 0, 0, 5, 0, 0, 2, 0}, {2, 6, 0, 0, 7, 0, 1, 2, 0},
    {1, 0, 2, 1, 5, 6, 0, 2, 3}, {1, 0, 2, 0, 7, 8, 0, 2, 2}, {1, 0, 0, 0, 7, 7, 1, 4, 0}, {2, 6, 0, 0, 5, 5, 1, 2, 0},
};

static int widen_to_byte(int value, int bits)
{
    return value << (8 - bits) | value << (8 - bits) >> bits;
}

static void take_endpoints(block_bits *bits, const bc7_mode *mode, int endpoints[6][4])
{
    int count = 2 * mode->subsets, extra = mode->endpoints_per_p_bit ? 1 : 0, p_bit = 0;
    for (int c = 0; c < 4; c++)
        for (int end = 0; end < count; end++)
            endpoints[end][c] = block_bits_take(bits, c < 3 ? mode->color_bits : mode->alpha_bits);
    for (int end = 0; end < count; end++) {
        if (extra && end % mode->endpoints_per_p_bit == 0)
            p_bit = block_bits_take(bits, 1);
        for (int c = 0; c < 4; c++) {
            int stored = c < 3 ? mode->color_bits : mode->alpha_bits;
            endpoints[end][c] = stored ? widen_to_byte(endpoints[end][c] << extra | p_bit, stored + extra) : 255;
        }
    }
}

void bc7_decode(const uint8_t *block, bool is_signed, block_texels *out)
{
    (void)is_signed;
    if (block[0] == 0) { /* a reserved mode */
        memset(out->u8, 0, sizeof out->u8);
        return;
    }
    block_bits bits = block_bits_load(block);
    const bc7_mode *mode = &modes[__builtin_ctz(block[0])];
    block_bits_take(&bits, (int)(mode - modes) + 1);
    block_partition partition = block_partition_get(mode->subsets, block_bits_take(&bits, mode->partition_bits));
    int rotation = block_bits_take(&bits, mode->rotation_bits), selector = block_bits_take(&bits, mode->selector_bits);
    int endpoints[6][4] = {0}, weights[2][16];
    take_endpoints(&bits, mode, endpoints);
    block_weights_take(&bits, mode->index_bits, partition.anchors, weights[0]);
    if (mode->second_index_bits)
        block_weights_take(&bits, mode->second_index_bits, partition.anchors, weights[1]);
    const int *color_weights = weights[selector], *alpha_weights = weights[mode->second_index_bits && !selector];

    for (int i = 0; i < 16; i++) {
        const int *first = endpoints[2 * (partition.subsets >> 2 * i & 3)];
        const int *second = endpoints[2 * (partition.subsets >> 2 * i & 3) + 1];
        uint8_t *texel = out->u8[i];
        for (int c = 0; c < 4; c++)
            texel[c] = (uint8_t)block_blend(first[c], second[c], (c < 3 ? color_weights : alpha_weights)[i]);
        if (rotation) {
            uint8_t alpha = texel[rotation - 1];
            texel[rotation - 1] = texel[3];
            texel[3] = alpha;
        }
    }
}
