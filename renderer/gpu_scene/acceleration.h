/* Builds the two-level BVH of shaders/gpu_scene/bvh.glsl. */
#ifndef GLISK_GPU_SCENE_ACCELERATION_H
#define GLISK_GPU_SCENE_ACCELERATION_H

#include "gpu_scene/geometry.h"

/* The bottom-level BVHs. The first merges static instances, in world space. The rest are of the meshes of the others.
 */
typedef struct {
    texture rows;
    texture roots; /* the first row of each */
} blas_tables;

/* Instances that are tested alike share a top-level BVH: planes and boxes, spheres and cylinders, and all others. */
typedef enum { FAMILY_FLAT, FAMILY_ROUND, FAMILY_MESH, FAMILIES } shape_family;

typedef struct {
    texture rows;
    int32_t roots[FAMILIES]; /* -1 for none */
    bool any_merged;
    bool alpha_varies; /* on some instance */
} tlas_tables;

/* Adds all that blas_upload() reads, which does not include where a dynamic instance is. */
void blas_hash(gpu *g, const scene *world, hasher *hash);
/* `decoded` keeps each BVH. */
blas_tables blas_upload(gpu *g, const scene *world, asset_cache *decoded);
/* Adds all that tlas_upload() reads. */
void tlas_hash(const scene *world, hasher *hash);
tlas_tables tlas_upload(gpu *g, const scene *world);

/* For program_use(): it leaves out the tests that this scene does not need. It does not need or define MAPS. */
const char *bvh_macro(const tlas_tables *tlas);
void bvh_bind(gpu *g, const blas_tables *blas, const tlas_tables *tlas);

#endif
