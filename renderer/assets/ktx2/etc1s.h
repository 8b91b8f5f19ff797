/* ETC1S as BasisLZ codes it. A block of 4 x 4 texels is an entry of each of two codebooks, and a slice is the entries
 * of all the blocks of a picture's colour, or of its alpha. */
#ifndef GLISK_ASSETS_KTX2_ETC1S_H
#define GLISK_ASSETS_KTX2_ETC1S_H

#include "assets/ktx2/huffman.h"

enum { ETC1S_MOST_ENTRIES = UINT16_MAX, ETC1S_HISTORY_BITS = 13 };

typedef struct {
    uint32_t endpoint_count, selector_count;    /* at least 1 */
    uint8_t palettes[ETC1S_MOST_ENTRIES][4][3]; /* the four colours that each endpoint allows */
    uint32_t selectors[ETC1S_MOST_ENTRIES];     /* which of them each texel has, in two bits */
    huffman_table predictions, endpoint_steps, selector_symbols, selector_runs;
    uint32_t history_size;
} etc1s_codebooks;

/* The caller has set the counts. These are false for damaged data. */
bool etc1s_read_endpoints(etc1s_codebooks *books, ktx2_span data);
bool etc1s_read_selectors(etc1s_codebooks *books, ktx2_span data);
bool etc1s_read_tables(etc1s_codebooks *books, ktx2_span data);

typedef struct etc1s_slice etc1s_slice;

/* `columns` counts blocks. NULL when out of memory; otherwise the caller frees it. */
etc1s_slice *etc1s_slice_open(const etc1s_codebooks *books, ktx2_span data, size_t columns);

/* Gives the RGB of the next block in raster order, with an alpha of 255. False for damaged data. */
bool etc1s_slice_next(etc1s_slice *slice, block_texels *out);

#endif
