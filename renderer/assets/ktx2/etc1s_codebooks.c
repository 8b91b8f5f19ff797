/* The codebooks and Huffman tables that all the slices of a BasisLZ file share. */
#include "assets/ktx2/etc1s.h"

/* ETC1's intensity modifiers: the small and the large step to either side of the base colour. */
static const uint8_t MODIFIERS[8][2] = {{2, 8}, {5, 17}, {9, 29}, {13, 42}, {18, 60}, {24, 80}, {33, 106}, {47, 183}};

/* From the darkest colour to the brightest. The base has five bits a channel. */
static void make_palette(const uint32_t base[3], uint32_t intensity, uint8_t palette[4][3])
{
    const int small = MODIFIERS[intensity][0], large = MODIFIERS[intensity][1],
              steps[] = {-large, -small, small, large};
    for (int i = 0; i < 4; i++) {
        for (int c = 0; c < 3; c++) {
            int value = (int)(base[c] << 3 | base[c] >> 2) + steps[i];
            palette[i][c] = (uint8_t)(value < 0 ? 0 : value > 255 ? 255 : value);
        }
    }
}

/* Each value is a step from that of the endpoint before. A channel's step has one of three codes, by where it starts.
 */
bool etc1s_read_endpoints(etc1s_codebooks *books, ktx2_span data)
{
    bit_stream stream = {.data = data};
    huffman_table color_steps[3], intensity_steps;
    for (int i = 0; i < 3; i++)
        huffman_read_table(&stream, &color_steps[i]);
    huffman_read_table(&stream, &intensity_steps);
    bool grey = bit_stream_take(&stream, 1);
    uint32_t base[3] = {16, 16, 16}, intensity = 0;
    for (uint32_t i = 0; i < books->endpoint_count && !stream.failed; i++) {
        intensity = (intensity + huffman_decode(&stream, &intensity_steps)) % 8;
        for (int c = 0; c < 3; c++) {
            const huffman_table *steps = &color_steps[(base[c] >= 10) + (base[c] >= 22)];
            base[c] = grey && c > 0 ? base[0] : (base[c] + huffman_decode(&stream, steps)) % 32;
        }
        make_palette(base, intensity, books->palettes[i]);
    }
    return !stream.failed;
}

/* A byte for each row of texels: as it is, or coded as the bits in which it differs from the entry before. */
bool etc1s_read_selectors(etc1s_codebooks *books, ktx2_span data)
{
    bit_stream stream = {.data = data};
    if (bit_stream_take(&stream, 2) != 0) /* reserved */
        return false;
    bool raw = bit_stream_take(&stream, 1);
    huffman_table changes;
    if (!raw)
        huffman_read_table(&stream, &changes);
    for (uint32_t i = 0; i < books->selector_count && !stream.failed; i++) {
        bool coded = !raw && i > 0;
        uint32_t rows = 0;
        for (int row = 0; row < 4; row++)
            rows |= (coded ? huffman_decode(&stream, &changes) & 255 : bit_stream_take(&stream, 8)) << 8 * row;
        books->selectors[i] = coded ? rows ^ books->selectors[i - 1] : rows;
    }
    return !stream.failed;
}

bool etc1s_read_tables(etc1s_codebooks *books, ktx2_span data)
{
    bit_stream stream = {.data = data};
    huffman_read_table(&stream, &books->predictions);
    huffman_read_table(&stream, &books->endpoint_steps);
    huffman_read_table(&stream, &books->selector_symbols);
    huffman_read_table(&stream, &books->selector_runs);
    books->history_size = bit_stream_take(&stream, ETC1S_HISTORY_BITS);
    return !stream.failed;
}
