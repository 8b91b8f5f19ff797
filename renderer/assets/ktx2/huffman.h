/* The bit streams of BasisLZ, and their canonical Huffman codes. */
#ifndef GLISK_ASSETS_KTX2_HUFFMAN_H
#define GLISK_ASSETS_KTX2_HUFFMAN_H

#include "assets/ktx2/ktx2.h"

enum { HUFFMAN_LONGEST_CODE = 16, HUFFMAN_SYMBOL_BITS = 14 };

/* Bits come from the lowest of each byte first. Reading past the end, or a code that stands for nothing, sets
 * `failed`. What is read then is still within its range, so a caller may check once, at the end. */
typedef struct {
    ktx2_span data;
    size_t position; /* in bits */
    bool failed;
} bit_stream;

typedef struct {
    uint16_t counts[HUFFMAN_LONGEST_CODE + 1];  /* of the codes of each length */
    uint16_t symbols[1 << HUFFMAN_SYMBOL_BITS]; /* in the order of their codes */
} huffman_table;

/* `count` is at most 16. */
uint32_t bit_stream_take(bit_stream *stream, int count);

/* A number in chunks of `chunk_bits`, the lowest first, each with one more bit that says whether another follows. */
uint32_t bit_stream_take_chunked(bit_stream *stream, int chunk_bits);

void huffman_read_table(bit_stream *stream, huffman_table *table);
uint32_t huffman_decode(bit_stream *stream, const huffman_table *table);

#endif
