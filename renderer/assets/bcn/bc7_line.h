/* BC7 stores a group of texels as steps along a line between two colours. This finds that line. */
#ifndef GLISK_ASSETS_BCN_BC7_LINE_H
#define GLISK_ASSETS_BCN_BC7_LINE_H

#include <stdbool.h>
#include <stdint.h>

/* Four numbers that the processor works on at once. */
typedef float lanes __attribute__((vector_size(16)));
typedef int32_t int_lanes __attribute__((vector_size(16)));

typedef struct {
    lanes rows[4][4]; /* by channel, then by row; 0 to 255 */
} bc7_texels;

/* An end's lowest bit is the same in all its channels, and some modes share it between the two ends. */
typedef enum { LOW_BIT_NONE, LOW_BIT_SHARED, LOW_BIT_EACH, LOW_BIT_SET } low_bit_kind;

typedef struct {
    int first_channel, channel_count;
    int end_bits; /* without the low bit */
    low_bit_kind low_bit;
    int index_bits;
} line_format;

typedef struct {
    int_lanes ends[2]; /* a channel in each lane, as stored */
    int low_bits[2];
    int_lanes indices[4]; /* by row */
    float error;          /* the sum of the squared differences after decoding */
} bc7_line;

/* `members` has a bit for each texel of the group, the top left one lowest. A rough fit is enough to compare ways to
 * encode a block, and a third of the work. */
bc7_line bc7_line_fit(const bc7_texels *texels, unsigned members, const line_format *format, bool rough);

/* The squared distance of the texels from their best lines, for each way to split them in two groups. No encoding of a
 * split does much better, so this ranks the splits and rules most out. `count` is a multiple of 4. */
void bc7_split_residuals(const bc7_texels *texels, const uint16_t *second_groups, int count, float *residuals);

/* The same for one group, with the lane's channel left out. */
lanes bc7_residuals_without_channel(const bc7_texels *texels);

#endif
