/* A 4-wide BVH with quantised boxes, collapsed from a binary one and laid out as shaders/tables/geometry.h says. */
#ifndef GLISK_SCENE_ACCEL_BVH4_H
#define GLISK_SCENE_ACCEL_BVH4_H

#include <stdint.h>

#include "scene/geometry/bounds.h"
#include "tables/geometry.h"

/* A node or a leaf. */
typedef struct {
    uint32_t words[4 * BVH_ROW_TEXELS];
} bvh4_row;

typedef struct {
    size_t count;
    bvh4_row rows[]; /* the root comes first, and is a node even if it has no children */
} bvh4;

typedef struct {
    const void *items;
    size_t count;
    bounds (*box_of)(const void *items, size_t index);
    void (*fill_leaf)(const void *items, size_t index, bvh4_row *leaf);
} bvh4_source;

/* The caller frees the tree; NULL when out of memory. */
bvh4 *bvh4_build(bvh4_source source);

#endif
