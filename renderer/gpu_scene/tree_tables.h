/* The trees that world-space rays walk (shaders/gpu_scene/bvh.glsl). */
#ifndef GLISK_PASSES_TREE_TABLES_H
#define GLISK_PASSES_TREE_TABLES_H

#include "gpu/texture.h"

/* A tree for each mesh, in the order of mesh_tables. */
typedef struct {
    texture nodes;
    texture roots; /* the first node of each */
} mesh_trees;

/* Instances that are tested alike share a tree: planes and boxes, spheres and cylinders, and all others. */
typedef enum { FAMILY_FLAT, FAMILY_ROUND, FAMILY_MESH, FAMILIES } tree_family;

typedef struct {
    texture rows, nodes;
    int32_t roots[FAMILIES]; /* -1 for none */
    bool varied;             /* the alpha of some instance varies */
} instance_tree;

#endif
