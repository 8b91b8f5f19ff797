/* Tries one line (mode 6), then a line with one channel apart (modes 4 and 5), then two lines (modes 1, 3 and 7), each
 * only while it can still win. The modes with three lines are not used. */
#include "assets/bcn/bc7.h"

#include <math.h>
#include <string.h>

#include "assets/bcn/bc7_line.h"

enum { ALL_TEXELS = 0xffff, PARTITIONS = 64, PARTITIONS_TRIED = 3 };

/* Squared errors of a block. Below the first nothing more is tried: it is less than one channel off by 1 throughout.
 * Below the second, which is 48 dB, modes with coarser ends and the search for two lines are not worth their time. */
static const float nearly_exact = 12, fine = 48;

/* Rounding adds to a residual, so one above this share of the best error so far seldom wins. */
static const float promising = 0.8F;

/* The format's partitions in two: the texels of the second group, and the one whose index has no top bit. */
static const uint16_t second_groups[PARTITIONS] = {
    0xcccc, 0x8888, 0xeeee, 0xecc8, 0xc880, 0xfeec, 0xfec8, 0xec80, 0xc800, 0xffec, 0xfe80, 0xe800, 0xffe8,
    0xff00, 0xfff0, 0xf000, 0xf710, 0x008e, 0x7100, 0x08ce, 0x008c, 0x7310, 0x3100, 0x8cce, 0x088c, 0x3110,
    0x6666, 0x366c, 0x17e8, 0x0ff0, 0x718e, 0x399c, 0xaaaa, 0xf0f0, 0x5a5a, 0x33cc, 0x3c3c, 0x55aa, 0x9696,
    0xa55a, 0x73ce, 0x13c8, 0x324c, 0x3bdc, 0x6996, 0xc33c, 0x9966, 0x0660, 0x0272, 0x04e4, 0x4e40, 0x2720,
    0xc936, 0x936c, 0x39c6, 0x639c, 0x9336, 0x9cc6, 0x817e, 0xe718, 0xccf0, 0x0fcc, 0x7744, 0xee22};
static const uint8_t second_anchors[PARTITIONS] = {15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15,
                                                   15, 2,  8,  2,  2,  8,  8,  15, 2,  8,  2,  2,  8,  8,  2,  2,
                                                   15, 15, 6,  8,  2,  8,  15, 15, 2,  8,  2,  2,  2,  15, 15, 6,
                                                   6,  2,  6,  8,  15, 15, 2,  2,  15, 15, 15, 15, 15, 2,  2,  15};

typedef enum { ONE_LINE, CHANNEL_APART, TWO_LINES } mode_layout;

typedef struct {
    int number;
    mode_layout layout;
    line_format lines[2];
} mode;

/* Alpha reaches 255 only with the low bit set. */
static const mode one_opaque_line = {6, ONE_LINE, {{0, 4, 7, LOW_BIT_SET, 4}}};
static const mode one_line = {6, ONE_LINE, {{0, 4, 7, LOW_BIT_EACH, 4}}};
static const mode channel_apart[] = {
    {5, CHANNEL_APART, {{0, 3, 7, LOW_BIT_NONE, 2}, {3, 1, 8, LOW_BIT_NONE, 2}}},
    {4, CHANNEL_APART, {{0, 3, 5, LOW_BIT_NONE, 2}, {3, 1, 6, LOW_BIT_NONE, 3}}},
    {4, CHANNEL_APART, {{0, 3, 5, LOW_BIT_NONE, 3}, {3, 1, 6, LOW_BIT_NONE, 2}}},
};
static const mode two_opaque_lines[] = {
    {1, TWO_LINES, {{0, 3, 6, LOW_BIT_SHARED, 3}, {0, 3, 6, LOW_BIT_SHARED, 3}}},
    {3, TWO_LINES, {{0, 3, 7, LOW_BIT_EACH, 2}, {0, 3, 7, LOW_BIT_EACH, 2}}},
};
static const mode two_lines = {7, TWO_LINES, {{0, 4, 5, LOW_BIT_EACH, 2}, {0, 4, 5, LOW_BIT_EACH, 2}}};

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
    return kind->layout == ONE_LINE ? 1 : 2;
}

static unsigned line_members(const encoding *block, int line)
{
    if (block->mode->layout != TWO_LINES)
        return ALL_TEXELS;
    return second_groups[block->variant] ^ (line ? 0 : ALL_TEXELS);
}

static int line_anchor(const encoding *block, int line)
{
    return block->mode->layout == TWO_LINES && line ? second_anchors[block->variant] : 0;
}

/* Replaces `best` if the mode does better. */
static void try_mode(const bc7_texels *texels, const mode *kind, int variant, bool rough, encoding *best)
{
    bc7_texels rotated;
    if (kind->layout == CHANNEL_APART) {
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

static void try_channel_apart(const bc7_texels *texels, encoding *best)
{
    lanes residuals = bc7_residuals_without_channel(texels);
    int channel = 3;
    for (int c = 0; c < 3; c++)
        if (residuals[c] + 1 < residuals[channel])
            channel = c;
    for (size_t i = 0; i < sizeof channel_apart / sizeof *channel_apart; i++)
        if (best->error > (i == 0 ? nearly_exact : fine) && residuals[channel] < promising * best->error)
            try_mode(texels, &channel_apart[i], channel, true, best);
}

static void try_two_lines(const bc7_texels *texels, bool opaque, encoding *best)
{
    float residuals[PARTITIONS];
    bc7_split_residuals(texels, second_groups, PARTITIONS, residuals);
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
        try_mode(texels, opaque ? &two_opaque_lines[0] : &two_lines, next, true, best);
        if (opaque && (tried == 0 || best->mode == &two_opaque_lines[1]))
            try_mode(texels, &two_opaque_lines[1], next, true, best);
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
        line->ends[i] = before.ends[1 - i];
        line->low_bits[i] = before.low_bits[1 - i];
    }
    for (int row = 0; row < 4; row++)
        line->indices[row] ^= (1 << index_bits) - 1;
}

static void put_ends(bit_writer *out, const encoding *block)
{
    const line_format *formats = block->mode->lines;
    for (int c = 0; c < 4; c++)
        for (int i = 0; i < line_count(block->mode); i++)
            if (c >= formats[i].first_channel && c < formats[i].first_channel + formats[i].channel_count) {
                put(out, block->lines[i].ends[0][c], formats[i].end_bits);
                put(out, block->lines[i].ends[1][c], formats[i].end_bits);
            }
    for (int i = 0; i < line_count(block->mode) && formats[i].low_bit != LOW_BIT_NONE; i++) {
        put(out, block->lines[i].low_bits[0], 1);
        if (formats[i].low_bit != LOW_BIT_SHARED)
            put(out, block->lines[i].low_bits[1], 1);
    }
}

/* One index for each texel: from `line`, or where there are two groups, from the texel's own. */
static void put_indices(bit_writer *out, const encoding *block, int line)
{
    for (int i = 0; i < 16; i++) {
        if (block->mode->layout == TWO_LINES)
            line = second_groups[block->variant] >> i & 1;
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
    int first = kind->layout == CHANNEL_APART && kind->lines[1].index_bits < kind->lines[0].index_bits;
    bit_writer out = {0};
    put(&out, 1 << kind->number, kind->number + 1);
    if (kind->layout == TWO_LINES)
        put(&out, block->variant, 6);
    if (kind->layout == CHANNEL_APART)
        put(&out, (block->variant + 1) % 4, 2);
    if (kind->number == 4)
        put(&out, first, 1);
    put_ends(&out, block);
    put_indices(&out, block, first);
    if (kind->layout == CHANNEL_APART)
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
    const mode *first = opaque ? &one_opaque_line : &one_line;
    encoding best = {.mode = first, .error = INFINITY};
    try_mode(&texels, first, 0, true, &best);
    if (best.error > nearly_exact)
        try_channel_apart(&texels, &best);
    if (best.error > fine)
        try_two_lines(&texels, opaque, &best);
    if (best.error > nearly_exact)
        try_mode(&texels, best.mode, best.variant, false, &best);
    write_block(&best, block);
}
