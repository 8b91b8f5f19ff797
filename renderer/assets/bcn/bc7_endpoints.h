/* BC7 stores a subset of texels as steps along a line between two colours. This finds that line. */
#ifndef GLISK_ASSETS_BCN_BC7_ENDPOINTS_H
#define GLISK_ASSETS_BCN_BC7_ENDPOINTS_H

#include <stdbool.h>
#include <stdint.h>

/* Four numbers that the processor works on at once. */
typedef float lanes __attribute__((vector_size(16)));
typedef int32_t int_lanes __attribute__((vector_size(16)));

typedef struct {
    lanes rows[4][4]; /* by channel, then by row; 0 to 255 */
} bc7_texels;

/* An endpoint's lowest bit, its p-bit, is the same in all its channels, and some modes share it between the two
 * endpoints. */
typedef enum { P_BIT_NONE, P_BIT_SHARED, P_BIT_EACH, P_BIT_SET } p_bit_kind;

typedef struct {
    int first_channel, channel_count;
    int endpoint_bits; /* without the p-bit */
    p_bit_kind p_bit;
    int index_bits;
} line_format;

typedef struct {
    int_lanes endpoints[2]; /* a channel in each lane, as stored */
    int p_bits[2];
    int_lanes indices[4]; /* by row */
    float error;          /* the sum of the squared differences after decoding */
} bc7_line;

/* `members` has a bit for each texel of the subset, the top left one lowest. A rough fit is enough to compare ways to
 * encode a block, and a third of the work. */
bc7_line bc7_line_fit(const bc7_texels *texels, unsigned members, const line_format *format, bool rough);

/* The squared distance of the texels from their best lines, for each way to split them in two subsets. No encoding of a
 * split does much better, so this ranks the splits and rules most out. `count` is a multiple of 4. */
void bc7_partition_residuals(const bc7_texels *texels, const uint16_t *second_subsets, int count, float *residuals);

/* The same for one subset, with the lane's channel left out. */
lanes bc7_residuals_without_channel(const bc7_texels *texels);

#endif
