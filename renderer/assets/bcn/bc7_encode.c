/* Tries one subset (mode 6), then one with a channel on a second plane (modes 4 and 5), then two subsets (modes 1, 3
 * and 7), each only while it can still win. The modes with three subsets are not used. */
#include <math.h>
#include <string.h>

#include "assets/bcn/bc7_endpoints.h"
#include "assets/bcn/bptc.h"

enum { ALL_TEXELS = 0xffff, PARTITIONS = 64, PARTITIONS_TRIED = 3 };

/* Squared errors of a block. Below the first nothing more is tried: it is less than one channel off by 1 throughout.
 * Below the second, which is 48 dB, modes with coarser endpoints and the search for two subsets are not worth their
 * time. */
static const float nearly_exact = 12, fine = 48;

/* Rounding adds to a residual, so one above this share of the best error so far seldom wins. */
static const float promising = 0.8F;

typedef enum { ONE_SUBSET, DUAL_PLANE, TWO_SUBSETS } mode_layout;

typedef struct {
    int number;
    mode_layout layout;
    line_format lines[2];
} mode;

/* Alpha reaches 255 only with the p-bit set. */
static const mode one_opaque_subset = {6, ONE_SUBSET, {{0, 4, 7, P_BIT_SET, 4}}};
static const mode one_subset = {6, ONE_SUBSET, {{0, 4, 7, P_BIT_EACH, 4}}};
static const mode dual_plane[] = {
    {5, DUAL_PLANE, {{0, 3, 7, P_BIT_NONE, 2}, {3, 1, 8, P_BIT_NONE, 2}}},
    {4, DUAL_PLANE, {{0, 3, 5, P_BIT_NONE, 2}, {3, 1, 6, P_BIT_NONE, 3}}},
    {4, DUAL_PLANE, {{0, 3, 5, P_BIT_NONE, 3}, {3, 1, 6, P_BIT_NONE, 2}}},
};
static const mode two_opaque_subsets[] = {
    {1, TWO_SUBSETS, {{0, 3, 6, P_BIT_SHARED, 3}, {0, 3, 6, P_BIT_SHARED, 3}}},
    {3, TWO_SUBSETS, {{0, 3, 7, P_BIT_EACH, 2}, {0, 3, 7, P_BIT_EACH, 2}}},
};
static const mode two_subsets = {7, TWO_SUBSETS, {{0, 4, 5, P_BIT_EACH, 2}, {0, 4, 5, P_BIT_EACH, 2}}};

typedef struct {
    const mode *mode;
    int variant; /* the partition, or the channel that trades places with alpha */
    bc7_line lines[2];
    float error;
} encoding;

typedef struct {
    uint64_t words[2];
    int count;
} bit_writer;

static int line_count(const mode *kind)
{
    return kind->layout == ONE_SUBSET ? 1 : 2;
}

static unsigned line_members(const encoding *block, int line)
{
    if (block->mode->layout != TWO_SUBSETS)
        return ALL_TEXELS;
    return bptc_partitions_of_two[block->variant] ^ (line ? 0 : ALL_TEXELS);
}

static int line_anchor(const encoding *block, int line)
{
    return block->mode->layout == TWO_SUBSETS && line ? bptc_anchors_of_two[block->variant] : 0;
}

/* Replaces `best` if the mode does better. */
static void try_mode(const bc7_texels *texels, const mode *kind, int variant, bool rough, encoding *best)
{
    bc7_texels rotated;
    if (kind->layout == DUAL_PLANE) {
        rotated = *texels;
        memcpy(rotated.rows[variant], texels->rows[3], sizeof rotated.rows[3]);
        memcpy(rotated.rows[3], texels->rows[variant], sizeof rotated.rows[3]);
        texels = &rotated;
    }
    encoding block = {.mode = kind, .variant = variant};
    for (int i = 0; i < line_count(kind); i++) {
        block.lines[i] = bc7_line_fit(texels, line_members(&block, i), &kind->lines[i], rough);
        block.error += block.lines[i].error;
        if (block.error >= best->error)
            return;
    }
    *best = block;
}

static void try_dual_plane(const bc7_texels *texels, encoding *best)
{
    lanes residuals = bc7_residuals_without_channel(texels);
    int channel = 3;
    for (int c = 0; c < 3; c++)
        if (residuals[c] + 1 < residuals[channel])
            channel = c;
    for (size_t i = 0; i < sizeof dual_plane / sizeof *dual_plane; i++)
        if (best->error > (i == 0 ? nearly_exact : fine) && residuals[channel] < promising * best->error)
            try_mode(texels, &dual_plane[i], channel, true, best);
}

static void try_two_subsets(const bc7_texels *texels, bool opaque, encoding *best)
{
    float residuals[PARTITIONS];
    bc7_partition_residuals(texels, bptc_partitions_of_two, PARTITIONS, residuals);
    for (int tried = 0; tried < PARTITIONS_TRIED; tried++) {
        int next = 0;
        float least = INFINITY;
        for (int i = 0; i < PARTITIONS; i++)
            if (residuals[i] < least) {
                least = residuals[i];
                next = i;
            }
        if (least >= promising * best->error || best->error <= fine)
            return;
        residuals[next] = INFINITY;
        try_mode(texels, opaque ? &two_opaque_subsets[0] : &two_subsets, next, true, best);
        if (opaque && (tried == 0 || best->mode == &two_opaque_subsets[1]))
            try_mode(texels, &two_opaque_subsets[1], next, true, best);
    }
}

static void put(bit_writer *out, int value, int bits)
{
    int word = out->count / 64, shift = out->count % 64;
    out->words[word] |= (uint64_t)value << shift;
    if (shift + bits > 64)
        out->words[1] |= (uint64_t)value >> (64 - shift);
    out->count += bits;
}

/* The anchor's index is stored without its top bit, so a line that would need it runs the other way. */
static void orient_line(bc7_line *line, int anchor, int index_bits)
{
    if (line->indices[anchor / 4][anchor % 4] >> (index_bits - 1) == 0)
        return;
    const bc7_line before = *line;
    for (int i = 0; i < 2; i++) {
        line->endpoints[i] = before.endpoints[1 - i];
        line->p_bits[i] = before.p_bits[1 - i];
    }
    for (int row = 0; row < 4; row++)
        line->indices[row] ^= (1 << index_bits) - 1;
}

static void put_endpoints(bit_writer *out, const encoding *block)
{
    const line_format *formats = block->mode->lines;
    for (int c = 0; c < 4; c++)
        for (int i = 0; i < line_count(block->mode); i++)
            if (c >= formats[i].first_channel && c < formats[i].first_channel + formats[i].channel_count) {
                put(out, block->lines[i].endpoints[0][c], formats[i].endpoint_bits);
                put(out, block->lines[i].endpoints[1][c], formats[i].endpoint_bits);
            }
    for (int i = 0; i < line_count(block->mode) && formats[i].p_bit != P_BIT_NONE; i++) {
        put(out, block->lines[i].p_bits[0], 1);
        if (formats[i].p_bit != P_BIT_SHARED)
            put(out, block->lines[i].p_bits[1], 1);
    }
}

/* One index for each texel: from `line`, or where there are two subsets, from the texel's own. */
static void put_indices(bit_writer *out, const encoding *block, int line)
{
    for (int i = 0; i < 16; i++) {
        if (block->mode->layout == TWO_SUBSETS)
            line = bptc_partitions_of_two[block->variant] >> i & 1;
        int bits = block->mode->lines[line].index_bits - (i == line_anchor(block, line));
        put(out, block->lines[line].indices[i / 4][i % 4], bits);
    }
}

static void write_block(encoding *block, uint8_t bytes[16])
{
    const mode *kind = block->mode;
    for (int i = 0; i < line_count(kind); i++)
        orient_line(&block->lines[i], line_anchor(block, i), kind->lines[i].index_bits);
    /* Of two sets of indices, the narrower comes first. */
    int first = kind->layout == DUAL_PLANE && kind->lines[1].index_bits < kind->lines[0].index_bits;
    bit_writer out = {0};
    put(&out, 1 << kind->number, kind->number + 1);
    if (kind->layout == TWO_SUBSETS)
        put(&out, block->variant, 6);
    if (kind->layout == DUAL_PLANE)
        put(&out, (block->variant + 1) % 4, 2);
    if (kind->number == 4)
        put(&out, first, 1);
    put_endpoints(&out, block);
    put_indices(&out, block, first);
    if (kind->layout == DUAL_PLANE)
        put_indices(&out, block, 1 - first);
    for (int i = 0; i < 16; i++)
        bytes[i] = (uint8_t)(out.words[i / 8] >> i % 8 * 8);
}

void bc7_encode_block(const uint8_t rgba[64], uint8_t block[16])
{
    bc7_texels texels;
    bool opaque = true;
    for (int i = 0; i < 16; i++) {
        for (int c = 0; c < 4; c++)
            texels.rows[c][i / 4][i % 4] = rgba[4 * i + c];
        opaque = opaque && rgba[4 * i + 3] == 255;
    }
    const mode *first = opaque ? &one_opaque_subset : &one_subset;
    encoding best = {.mode = first, .error = INFINITY};
    try_mode(&texels, first, 0, true, &best);
    if (best.error > nearly_exact)
        try_dual_plane(&texels, &best);
    if (best.error > fine)
        try_two_subsets(&texels, opaque, &best);
    if (best.error > nearly_exact)
        try_mode(&texels, best.mode, best.variant, false, &best);
    write_block(&best, block);
}
