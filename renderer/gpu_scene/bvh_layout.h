/* Decides which tree holds each instance. */
#ifndef GLISK_GPU_SCENE_BVH_LAYOUT_H
#define GLISK_GPU_SCENE_BVH_LAYOUT_H

#include "gpu/row.h"
#include "gpu_scene/acceleration.h"
#include "scene/accel/bvh_triangles.h"

ROW(tlas_row, TLAS_ROW);

/* How rays reach an instance. */
typedef struct {
    tlas_row row;
    shape_family family; /* FAMILIES if it is in no TLAS */
    bool merged;
} bvh_placement;

/* BLAS 0 is the merged one. Then each mesh has two numbers: for its opaque instances, and for its others. */
typedef struct {
    const scene *world;
    bvh_placement *placements; /* by instance */
    uint32_t *order;           /* of the meshes */
    bool *needed;              /* by BLAS */
    size_t blas_count, merged_count;
} bvh_layout;

bvh_layout bvh_layout_of(gpu *g, const scene *world);
void bvh_layout_release(bvh_layout *l);

/* What a BLAS is made of. The caller frees them. */
bvh_part *blas_parts(gpu *g, const bvh_layout *l, size_t blas, size_t *count);

#endif
