/* How the path tracer lays out a batch of paths, its points of the sky and its guide, for C and GLSL. */
#ifndef GLISK_TABLES_PATHS_H
#define GLISK_TABLES_PATHS_H

/* A path has a slot: one texel in each of a number of interleaved rows. */
#define SLOT_ROW_BITS 10
#define SLOT_TEXELS 23

/* A queue lists slots, in rows of the same length. */
#define QUEUE_RAYS 0
#define QUEUE_HITS 1
#define QUEUE_SHADOWS 2
#define QUEUE_WINDOWS 3 /* a second shadow ray, for the sky through an opening */
#define QUEUES 4

/* A point of the sky is laid out as in renderer/techniques/pathtrace/sky_pool.c. */
#define SKY_POINT_TEXELS 3
#define SKY_CANDIDATE_SIDE 128
#define SKY_POOL_POINTS 4096

/* The guide has a row for each cell: the inner nodes of two quadtrees over its bins. */
#define GUIDE_CELLS 2039
#define GUIDE_LEVELS 4
#define GUIDE_BINS (1 << 2 * GUIDE_LEVELS)
#define GUIDE_NODES ((GUIDE_BINS - 1) / 3)
#define GUIDE_TEXELS (2 * GUIDE_NODES + 1)

/* For each bin: how many rays it had, then the low and high word of the sky's light and of the rest. */
#define GUIDE_TALLY_WORDS 5

#endif
