/* The trees that world-space rays walk (shaders/lib/trees.glsl). */
#ifndef GLISK_PASSES_TREE_TABLES_H
#define GLISK_PASSES_TREE_TABLES_H

#include "gpu/texture.h"

/* A tree for each mesh, in the order of mesh_tables. */
typedef struct {
    texture nodes;
} mesh_trees;

/* The tree of the instances. */
typedef struct {
    texture nodes;
} instance_tree;

#endif
