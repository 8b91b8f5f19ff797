/* A bottom-level BVH: a bvh4 whose leaves hold triangles, as BLAS_ROW of shaders/tables/geometry.h. */
#ifndef GLISK_SCENE_ACCEL_BVH_TRIANGLES_H
#define GLISK_SCENE_ACCEL_BVH_TRIANGLES_H

#include "scene/accel/bvh4.h"
#include "scene/geometry/mesh.h"

typedef struct {
    const mesh *shape;
    mat4s transform;
    uint32_t label;
    float transmittance;
    bool opaque; /* Only then may its triangles share a leaf or be in several, since crossings need not be counted. */
} bvh_part;

/* The caller frees the tree; NULL when out of memory. */
bvh4 *bvh_triangles_build(const bvh_part *parts, size_t count);

#endif
