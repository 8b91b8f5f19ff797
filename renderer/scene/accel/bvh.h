/* A bounding volume hierarchy over any boxes, as a flat array with no pointers inside, and a ray's traversal of it. */
#ifndef GLISK_SCENE_ACCEL_BVH_H
#define GLISK_SCENE_ACCEL_BVH_H

#include <stdint.h>

#include "base/dvec3.h"
#include "scene/geometry/bounds.h"

enum { BVH_MAX_DEPTH = 72 };

/* A leaf holds items[first .. first + count). Where count is 0, the children are nodes[first] and nodes[first + 1]. */
typedef struct {
    bounds box;
    uint32_t first, count;
} bvh_node;

typedef struct {
    bvh_node *nodes;   /* each comes before its children; there are none for no boxes */
    uint32_t *items;   /* indices of the boxes */
    size_t node_count; /* leaves of several boxes leave some unused */
} bvh;

/* False when out of memory; the caller still releases the tree. */
bool bvh_build(bounds (*box_of)(const void *items, size_t index), const void *items, size_t count, uint32_t leaf_size,
               bvh *out);
void bvh_release(bvh *tree);

typedef struct {
    const bvh_node *nodes;
    dvec3 origin, inverse_direction;
    int stack_size;
    uint32_t stack[BVH_MAX_DEPTH];
} bvh_traversal;

void bvh_traversal_begin(bvh_traversal *walk, const bvh *tree, dvec3 origin, dvec3 direction);

/* The next leaf that the ray meets within `t_max` times its direction, roughly near to far, or NULL. */
const bvh_node *bvh_traversal_next(bvh_traversal *walk, double t_max);

#endif
