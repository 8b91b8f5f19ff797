/* UASTC LDR 4 x 4, a subset of ASTC in a simpler block, after the Khronos Data Format Specification. */
#include <string.h>

#include "assets/bcn/bptc.h"
#include "assets/ktx2/parts.h"

/* The partitions: the subset of each texel, row by row. */
static const char ONE_SUBSET[][17] = {"0000000000000000"};
static const char TWO_SUBSETS[][17] = {
    "0011001100110011", "0001000100010001", "1000100010001000", "0001001100110111", "1111111011101100",
    "0011011101111111", "1110110010000000", "1111111011001000", "0000000000010011", "1100100000000000",
    "0000000101111111", "1111111111101000", "1110100000000000", "1111111100000000", "0000111111111111",
    "1111111111110000", "1000111011111111", "1111111101110001", "0111001100010000", "0011000100000000",
    "0000100011001110", "1111111101110011", "1000110011001110", "0011000100010000", "1111011101110011",
    "0110011001100110", "1111000000001111", "1010101010101010", "1111000011110000", "1001001101101100",
};
static const char THREE_SUBSETS[][17] = {
    "0000000011221122", "1111111100002222", "1111000000002222", "1111222200000000",
    "1120112011201120", "0112011201120112", "0211021102110211", "2000200021112111",
    "2012201220122012", "1111000022221111", "0022001100110022",
};
static const char MODE_7_SUBSETS[][17] = {
    "0000111100000000", "0010001000100010", "1100110010000000", "0000000100110011", "1111111100001111",
    "0100010001000100", "0001001111111111", "0111001100110011", "1100000000111100", "0111011100000000",
    "0000000011101110", "1100000000001100", "0111001100000000", "0000000111111111", "1111111111110110",
    "1100110011001000", "1111111110001000", "0011011011001000", "1111011100000000",
};

typedef struct {
    const char (*patterns)[17];
    uint8_t count, index_bits, subsets;
} partition_table;

#define PATTERNS(list) list, sizeof(list) / sizeof *(list)
static const partition_table WHOLE = {PATTERNS(ONE_SUBSET), 0, 1}, TWO = {PATTERNS(TWO_SUBSETS), 5, 2},
                             THREE = {PATTERNS(THREE_SUBSETS), 4, 3}, MODE_7 = {PATTERNS(MODE_7_SUBSETS), 5, 2};

enum { SOLID = 0, LA = 2, RGB = 3, RGBA = 4 }; /* by the channels of an endpoint; L is luminance */
enum { BITS_ONLY = 1, TRIT = 3, QUINT = 5 };
enum { MOST_SUBSETS = 3, MOST_VALUES = 2 * RGB * MOST_SUBSETS, NO_CHANNEL = -1, ALPHA = 3 };

typedef struct {
    uint8_t code, code_bits;
    uint8_t hint_bits; /* for transcoders to other formats */
    uint8_t channels;
    uint8_t radix, endpoint_bits; /* an endpoint's value is a digit of that radix and so many bits */
    uint8_t weight_bits, planes;
    const partition_table *partitions;
} uastc_mode;

static const uastc_mode MODES[] = {
    [0] = {0x01, 4, 15, RGB, TRIT, 6, 4, 1, &WHOLE},
    [1] = {0x35, 6, 15, RGB, BITS_ONLY, 8, 2, 1, &WHOLE},
    [2] = {0x1d, 5, 15, RGB, BITS_ONLY, 4, 3, 1, &TWO},
    [3] = {0x03, 5, 15, RGB, TRIT, 2, 2, 1, &THREE},
    [4] = {0x13, 5, 15, RGB, QUINT, 3, 2, 1, &TWO},
    [5] = {0x0b, 5, 15, RGB, BITS_ONLY, 8, 3, 1, &WHOLE},
    [6] = {0x1b, 5, 15, RGB, QUINT, 5, 2, 2, &WHOLE},
    [7] = {0x07, 5, 15, RGB, QUINT, 3, 2, 1, &MODE_7},
    [8] = {0x17, 5, .channels = SOLID},
    [9] = {0x0f, 5, 23, RGBA, BITS_ONLY, 4, 2, 1, &TWO},
    [10] = {0x02, 3, 17, RGBA, TRIT, 4, 4, 1, &WHOLE},
    [11] = {0x00, 2, 17, RGBA, TRIT, 4, 2, 2, &WHOLE},
    [12] = {0x06, 3, 17, RGBA, TRIT, 6, 3, 1, &WHOLE},
    [13] = {0x1f, 5, 23, RGBA, BITS_ONLY, 8, 1, 2, &WHOLE},
    [14] = {0x0d, 5, 23, RGBA, BITS_ONLY, 8, 2, 1, &WHOLE},
    [15] = {0x05, 7, 23, LA, BITS_ONLY, 8, 4, 1, &WHOLE},
    [16] = {0x15, 6, 23, LA, BITS_ONLY, 8, 2, 1, &TWO},
    [17] = {0x25, 6, 23, LA, BITS_ONLY, 8, 2, 2, &WHOLE},
    [18] = {0x09, 4, 15, RGB, BITS_ONLY, 5, 5, 1, &WHOLE},
};

static const uastc_mode *mode_of(uint8_t first_byte)
{
    for (size_t i = 0; i < sizeof MODES / sizeof *MODES; i++)
        if ((first_byte & ((1 << MODES[i].code_bits) - 1)) == MODES[i].code)
            return &MODES[i];
    return NULL;
}

/* Widens a value by repeating its bits. */
static int replicate(int value, int bits, int wanted)
{
    for (; bits < wanted; bits *= 2)
        value |= value << bits;
    return value >> (bits - wanted);
}

/* ASTC's endpoint unquantization, for the five ranges with a trit or quint that UASTC uses, which all differ in their
 * number of bits. The lowest bit mirrors the value; the others are spread over nine bits, and the digit is added. */
static int unquantize_endpoint(int digit, int value, int bits)
{
    int high = value >> 1, mirror = value & 1 ? 0x1ff : 0, sum;
    switch (bits) {
    case 2:
        sum = 93 * digit + high * 0x116;
        break;
    case 3:
        sum = 26 * digit + (high << 7 | high << 1 | high >> 1);
        break;
    case 4:
        sum = 22 * digit + (high << 6 | high);
        break;
    case 5:
        sum = 6 * digit + (high << 5 | high >> 3);
        break;
    default:
        sum = 5 * digit + (high << 4 | high >> 4);
    }
    return (mirror & 0x80) | (sum ^ mirror) >> 2;
}

/* Five trits or three quints make one number, which takes the fewest bits that hold it. The last may have fewer. */
static void take_digits(block_bits *bits, int radix, int count, int *digits)
{
    static const uint8_t TRIT_BITS[] = {0, 2, 4, 5, 7, 8}, QUINT_BITS[] = {0, 3, 5, 7};
    int group = radix == TRIT ? 5 : 3;
    for (int first = 0; first < count; first += group) {
        int size = count - first < group ? count - first : group;
        int number = block_bits_take(bits, radix == TRIT ? TRIT_BITS[size] : QUINT_BITS[size]);
        for (int i = 0; i < size; i++, number /= radix)
            digits[first + i] = number % radix;
    }
}

/* Gives the low and high value of R, G, B and A in each subset. */
static void take_endpoints(block_bits *bits, const uastc_mode *mode, int endpoints[MOST_SUBSETS][4][2])
{
    int values[MOST_VALUES] = {0}, count = 2 * mode->channels * mode->partitions->subsets;
    if (mode->radix != BITS_ONLY)
        take_digits(bits, mode->radix, count, values);
    for (int i = 0; i < count; i++) {
        int value = block_bits_take(bits, mode->endpoint_bits);
        values[i] = mode->radix == BITS_ONLY ? replicate(value, mode->endpoint_bits, 8)
                                             : unquantize_endpoint(values[i], value, mode->endpoint_bits);
    }
    for (int subset = 0; subset < mode->partitions->subsets; subset++) {
        for (int c = 0; c < 4; c++) {
            int stored = mode->channels == LA ? c == ALPHA : c;
            for (int end = 0; end < 2; end++)
                endpoints[subset][c][end] =
                    stored < mode->channels ? values[2 * (subset * mode->channels + stored) + end] : UINT8_MAX;
        }
    }
}

/* Out of 64. The first texel of a subset, its anchor, is stored without its top bit. */
static int take_weight(block_bits *bits, int weight_bits, bool anchor)
{
    int weight = replicate(block_bits_take(bits, weight_bits - anchor), weight_bits, 6);
    return weight + (weight > 32);
}

/* Endpoints blend in 16 bits. As in Basis Universal's transcoder, sRGB ones are widened like any others. */
static uint8_t blend(const int ends[2], int weight)
{
    return (uint8_t)(block_blend(ends[0] * 257, ends[1] * 257, weight) >> 8);
}

static bool decode_interpolated(block_bits *bits, const uastc_mode *mode, block_texels *out)
{
    block_bits_take(bits, mode->hint_bits / 2); /* in two parts, for they can pass 16 */
    block_bits_take(bits, mode->hint_bits - mode->hint_bits / 2);
    int partition = block_bits_take(bits, mode->partitions->index_bits);
    if (partition >= mode->partitions->count)
        return false;
    int second_plane = mode->planes == 1 ? NO_CHANNEL : mode->channels == LA ? ALPHA : block_bits_take(bits, 2);
    int endpoints[MOST_SUBSETS][4][2] = {0};
    take_endpoints(bits, mode, endpoints);

    bool seen[MOST_SUBSETS] = {false};
    for (int i = 0; i < 16; i++) {
        int subset = mode->partitions->patterns[partition][i] - '0', weights[2] = {0};
        for (int plane = 0; plane < mode->planes; plane++)
            weights[plane] = take_weight(bits, mode->weight_bits, !seen[subset]);
        seen[subset] = true;
        for (int c = 0; c < 4; c++)
            out->u8[i][c] = blend(endpoints[subset][c], weights[c == second_plane]);
    }
    return true;
}

bool uastc_decode(const uint8_t *block, block_texels *out)
{
    const uastc_mode *mode = mode_of(block[0]);
    if (!mode)
        return false;
    block_bits bits = block_bits_load(block);
    block_bits_take(&bits, mode->code_bits);
    if (mode->channels != SOLID)
        return decode_interpolated(&bits, mode, out);
    for (int c = 0; c < 4; c++)
        out->u8[0][c] = (uint8_t)block_bits_take(&bits, 8);
    for (int i = 1; i < 16; i++)
        memcpy(out->u8[i], out->u8[0], 4);
    return true;
}
