#include "assets/ktx2/huffman.h"

#include <string.h>

#include "base/little_endian.h"

/* The lengths of a table's codes are themselves coded: 0 to 16 as they are, and then four kinds of run. */
enum { FIRST_RUN = HUFFMAN_LONGEST_CODE + 1, LENGTH_SYMBOLS = FIRST_RUN + 4 };
static const uint8_t LENGTH_SYMBOL_ORDER[LENGTH_SYMBOLS] = {17, 18, 19, 20, 0,  8, 7,  9, 6,  10, 5,
                                                            11, 4,  12, 3,  13, 2, 14, 1, 15, 16};
static const struct {
    uint8_t shortest, extra_bits;
    bool repeats; /* the length before it; the other runs are of unused symbols */
} RUNS[] = {{3, 3, false}, {11, 7, false}, {3, 2, true}, {7, 7, true}};

/* At least the next 16 bits, with zeros past the end. */
static uint32_t peek(const bit_stream *stream)
{
    size_t at = stream->position / 8, left = stream->data.size - at;
    return little_endian(stream->data.bytes + at, left < 3 ? (int)left : 3) >> stream->position % 8;
}

static void skip(bit_stream *stream, int count)
{
    if (stream->position + (size_t)count > 8 * stream->data.size)
        stream->failed = true;
    else
        stream->position += (size_t)count;
}

uint32_t bit_stream_take(bit_stream *stream, int count)
{
    uint32_t value = peek(stream) & ((1U << count) - 1);
    skip(stream, count);
    return value;
}

uint32_t bit_stream_take_chunked(bit_stream *stream, int chunk_bits)
{
    uint32_t value = 0;
    for (int shift = 0; shift < 32; shift += chunk_bits) {
        value |= bit_stream_take(stream, chunk_bits) << shift;
        if (!bit_stream_take(stream, 1))
            return value;
    }
    stream->failed = true;
    return 0;
}

/* Codes are given out as in Deflate (RFC 1951, 3.2.2): the shorter first, and those of a length by their symbols. */
uint32_t huffman_decode(bit_stream *stream, const huffman_table *table)
{
    uint32_t bits = peek(stream), rank = 0, shorter = 0; /* `rank` counts from the first code of this length */
    for (int length = 1; length <= HUFFMAN_LONGEST_CODE; length++, bits >>= 1) {
        rank = 2 * rank + (bits & 1);
        if (rank < table->counts[length]) {
            skip(stream, length);
            return table->symbols[shorter + rank];
        }
        rank -= table->counts[length];
        shorter += table->counts[length];
    }
    stream->failed = true;
    return 0;
}

static void build_table(bit_stream *stream, const uint8_t *lengths, size_t count, huffman_table *table)
{
    memset(table->counts, 0, sizeof table->counts);
    size_t placed = 0, share = 0; /* of all the codes of 16 bits */
    for (int length = 1; length <= HUFFMAN_LONGEST_CODE; length++) {
        for (size_t symbol = 0; symbol < count; symbol++) {
            if (lengths[symbol] != length)
                continue;
            table->symbols[placed++] = (uint16_t)symbol;
            table->counts[length]++;
            share += (size_t)1 << (HUFFMAN_LONGEST_CODE - length);
        }
    }
    stream->failed |= share > (size_t)1 << HUFFMAN_LONGEST_CODE;
}

static void read_lengths(bit_stream *stream, const huffman_table *code, uint8_t *lengths, size_t count)
{
    for (size_t at = 0; at < count && !stream->failed;) {
        uint32_t symbol = huffman_decode(stream, code);
        if (symbol < FIRST_RUN) {
            lengths[at++] = (uint8_t)symbol;
            continue;
        }
        size_t kind = symbol - FIRST_RUN, run = RUNS[kind].shortest + bit_stream_take(stream, RUNS[kind].extra_bits);
        uint8_t length = RUNS[kind].repeats && at > 0 ? lengths[at - 1] : 0;
        if (run > count - at || (RUNS[kind].repeats && length == 0)) {
            stream->failed = true;
            return;
        }
        memset(lengths + at, length, run);
        at += run;
    }
}

void huffman_read_table(bit_stream *stream, huffman_table *table)
{
    uint8_t length_lengths[LENGTH_SYMBOLS] = {0}, lengths[1 << HUFFMAN_SYMBOL_BITS] = {0};
    size_t count = bit_stream_take(stream, HUFFMAN_SYMBOL_BITS);
    if (count > 0) { /* an empty table ends with its count */
        size_t listed = bit_stream_take(stream, 5);
        stream->failed |= listed > LENGTH_SYMBOLS;
        for (size_t i = 0; i < listed && i < LENGTH_SYMBOLS; i++)
            length_lengths[LENGTH_SYMBOL_ORDER[i]] = (uint8_t)bit_stream_take(stream, 3);
        build_table(stream, length_lengths, LENGTH_SYMBOLS, table);
        read_lengths(stream, table, lengths, count);
    }
    build_table(stream, lengths, count, table);
}
