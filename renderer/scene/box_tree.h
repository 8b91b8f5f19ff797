/* A bounding volume hierarchy over any boxes, as a flat array with no pointers inside, and a ray's walk through it. */
#ifndef GLISK_SCENE_BOX_TREE_H
#define GLISK_SCENE_BOX_TREE_H

#include <stdint.h>

#include "base/dvec3.h"
#include "scene/bounds.h"

enum { BOX_TREE_MAX_DEPTH = 72 };

/* A leaf holds items[first .. first + count). Where count is 0, the children are nodes[first] and nodes[first + 1]. */
typedef struct {
    bounds box;
    uint32_t first, count;
} box_node;

typedef struct {
    box_node *nodes; /* the root comes first; there are none for no boxes */
    uint32_t *items; /* indices of the boxes */
    size_t node_count;
} box_tree;

/* False when out of memory; the caller still releases the tree. */
bool box_tree_build(const bounds *boxes, size_t count, uint32_t leaf_size, box_tree *out);
void box_tree_release(box_tree *tree);

typedef struct {
    const box_node *nodes;
    dvec3 origin, slowness;
    int waiting;
    uint32_t stack[BOX_TREE_MAX_DEPTH];
} box_walk;

void box_walk_begin(box_walk *walk, const box_tree *tree, dvec3 origin, dvec3 direction);

/* The next leaf that the ray meets within `reach` times its direction, roughly near to far, or NULL. */
const box_node *box_walk_next(box_walk *walk, double reach);

#endif
