/* Decodes which endpoint and which selectors each block of a slice has. */
#include <stdlib.h>
#include <string.h>

#include "assets/ktx2/etc1s.h"

/* Where a block's endpoint comes from. One symbol holds this for 2 x 2 blocks, in two bits each. */
enum { FROM_LEFT, FROM_ABOVE, FROM_ABOVE_LEFT, FROM_STEP };
enum { REPEAT_PREDICTIONS = 256, SHORTEST_RUN = 3, LONG_SELECTOR_RUN = 63 };

typedef struct {
    uint16_t endpoint;   /* of the column's latest block */
    uint8_t predictions; /* in an even column, of the latest 2 x 2 blocks that start there */
} slice_column;

struct etc1s_slice {
    const etc1s_codebooks *books;
    bit_stream stream;
    size_t x, y, column_count;

    uint32_t endpoint, above_left; /* the first is that of the block before */
    uint8_t predictions;
    uint64_t prediction_run, selector_run; /* how many repeats are left */

    /* Recent selectors, roughly the most used first. New ones take turns in the back half. */
    uint16_t history[1 << ETC1S_HISTORY_BITS];
    uint32_t history_next;

    slice_column columns[];
};

etc1s_slice *etc1s_slice_open(const etc1s_codebooks *books, ktx2_span data, size_t columns)
{
    etc1s_slice *slice = calloc(1, sizeof *slice + columns * sizeof(slice_column));
    if (!slice)
        return NULL;
    slice->books = books;
    slice->stream.data = data;
    slice->column_count = columns;
    slice->history_next = books->history_size / 2;
    return slice;
}

static uint8_t read_predictions(etc1s_slice *slice)
{
    if (slice->prediction_run == 0) {
        uint32_t symbol = huffman_decode(&slice->stream, &slice->books->predictions);
        slice->stream.failed |= symbol > REPEAT_PREDICTIONS;
        if (symbol != REPEAT_PREDICTIONS)
            return slice->predictions = (uint8_t)symbol;
        slice->prediction_run = SHORTEST_RUN + (uint64_t)bit_stream_take_chunked(&slice->stream, 4);
    }
    slice->prediction_run--;
    return slice->predictions;
}

static uint32_t read_endpoint(etc1s_slice *slice)
{
    size_t x = slice->x, y = slice->y;
    if (x % 2 == 0 && y % 2 == 0)
        slice->columns[x].predictions = read_predictions(slice);
    int source = slice->columns[x - x % 2].predictions >> (4 * (y % 2) + 2 * (x % 2)) & 3;
    bool leftward = source == FROM_LEFT || source == FROM_ABOVE_LEFT;
    bool upward = source == FROM_ABOVE || source == FROM_ABOVE_LEFT;
    slice->stream.failed |= (leftward && x == 0) || (upward && y == 0);

    uint32_t above = slice->columns[x].endpoint;
    if (upward) {
        slice->endpoint = leftward ? slice->above_left : above;
    } else if (source == FROM_STEP) {
        uint32_t step = huffman_decode(&slice->stream, &slice->books->endpoint_steps);
        slice->stream.failed |= step > slice->books->endpoint_count;
        slice->endpoint = (slice->endpoint + step) % slice->books->endpoint_count;
    }
    slice->above_left = above;
    slice->columns[x].endpoint = (uint16_t)slice->endpoint;
    return slice->endpoint;
}

/* An entry that is used changes places with the one halfway to the front. */
static uint32_t recall_selector(etc1s_slice *slice, uint32_t place)
{
    if (place >= slice->books->history_size) {
        slice->stream.failed = true;
        return 0;
    }
    uint16_t selector = slice->history[place];
    slice->history[place] = slice->history[place / 2];
    slice->history[place / 2] = selector;
    return selector;
}

static uint32_t remember_selector(etc1s_slice *slice, uint32_t selector)
{
    slice->history[slice->history_next++] = (uint16_t)selector;
    if (slice->history_next >= slice->books->history_size)
        slice->history_next = slice->books->history_size / 2;
    return selector;
}

/* The symbols are the codebook's entries, then the history's, and last a run of the history's first. */
static uint32_t read_selector(etc1s_slice *slice)
{
    const etc1s_codebooks *books = slice->books;
    if (slice->selector_run == 0) {
        uint32_t symbol = huffman_decode(&slice->stream, &books->selector_symbols);
        if (symbol < books->selector_count)
            return remember_selector(slice, symbol);
        if (symbol != books->selector_count + books->history_size)
            return recall_selector(slice, symbol - books->selector_count);
        uint64_t run = huffman_decode(&slice->stream, &books->selector_runs);
        slice->selector_run =
            SHORTEST_RUN + (run == LONG_SELECTOR_RUN ? bit_stream_take_chunked(&slice->stream, 7) : run);
    }
    slice->selector_run--;
    return recall_selector(slice, 0);
}

bool etc1s_slice_next(etc1s_slice *slice, block_texels *out)
{
    uint32_t endpoint = read_endpoint(slice);
    uint32_t selectors = slice->books->selectors[read_selector(slice)];
    for (int i = 0; i < 16; i++, selectors >>= 2) {
        memcpy(out->u8[i], slice->books->palettes[endpoint][selectors & 3], 3);
        out->u8[i][3] = UINT8_MAX;
    }
    if (++slice->x == slice->column_count) {
        slice->x = 0;
        slice->y++;
    }
    return !slice->stream.failed;
}
