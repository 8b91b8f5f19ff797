/* A 4-wide BVH, collapsed from a binary one and laid out for shaders/gpu_scene/bvh_nodes.glsl. */
#ifndef GLISK_SCENE_ACCEL_BVH4_H
#define GLISK_SCENE_ACCEL_BVH4_H

#include <stdint.h>

#include "scene/geometry/bounds.h"

/* A link is a leaf's label, or the complement of a node's index. Nodes come before leaves, and their indices are
 * consecutive. A child that is absent has an empty box. */
typedef struct {
    float planes[3][2][4]; /* by axis, low or high, and child */
    int32_t links[4];
} bvh4_node;

typedef struct {
    size_t count;
    bvh4_node nodes[]; /* the root comes first */
} bvh4;

/* With no `labels`, a leaf is labelled by its box's index. The caller frees the tree; NULL when out of memory. */
bvh4 *bvh4_build(const bounds *boxes, const int32_t *labels, size_t count);

#endif
