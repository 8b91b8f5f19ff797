/* What BC6H and BC7 share: the BPTC blocks of the Khronos Data Format Specification. */
#ifndef GLISK_ASSETS_BCN_BPTC_H
#define GLISK_ASSETS_BCN_BPTC_H

#include "assets/bcn/bcn.h"

/* What is left of a block, which is read from its lowest bit. */
typedef struct {
    uint64_t low, high;
} block_bits;

/* A block is split into one to three subsets, each with its own two endpoints. */
typedef struct {
    uint32_t subsets; /* two bits a texel */
    uint32_t anchors; /* a bit for each texel whose index is stored without its top bit */
} block_partition;

/* The partitions into two subsets: a bit for each texel of the second, and its anchor texel. */
extern const uint16_t bptc_partitions_of_two[64];
extern const uint8_t bptc_anchors_of_two[64];

block_bits block_bits_load(const uint8_t *block);

/* `count` is 0 to 16. */
static inline int block_bits_take(block_bits *bits, int count)
{
    int value = (int)(bits->low & ((1U << count) - 1));
    bits->low = bits->low >> count | bits->high << (63 - count) << 1;
    bits->high >>= count;
    return value;
}

block_partition block_partition_get(int subset_count, int number);

/* Reads sixteen indices of 2 to 4 bits, and gives each as its share of the second endpoint, out of 64. */
void block_weights_take(block_bits *bits, int index_bits, uint32_t anchors, int weights[16]);

static inline int block_blend(int first, int second, int weight)
{
    return (first * (64 - weight) + second * weight + 32) >> 6;
}

#endif
