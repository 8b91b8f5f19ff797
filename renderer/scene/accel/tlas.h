/* Rays against a scene's triangles on the CPU: a TLAS of instances over one BLAS for each mesh. Both sides of a
 * triangle are hit. Rays are doubles, so that their own rounding is far below that of the scene's floats. */
#ifndef GLISK_SCENE_ACCEL_TLAS_H
#define GLISK_SCENE_ACCEL_TLAS_H

#include "scene/accel/bvh.h"
#include "scene/scene.h"

typedef struct {
    const instance *placed;
    const mesh *shape;
    const bvh *triangles;
    dvec3 inverse[3]; /* the rows of the inverse of the transform's linear part */
} tlas_instance;

/* It points into the scene, which must outlive it. */
typedef struct {
    tlas_instance *members; /* the chosen instances, in the scene's order */
    bvh *meshes;            /* the BLASes, by the scene's index; empty where no member uses the mesh */
    size_t member_count, mesh_count;
    bvh top;
} tlas;

/* The points origin + t * direction, for t above 0 and below `t_max`. */
typedef struct {
    dvec3 origin, direction;
    double t_max;
} tlas_ray;

typedef struct {
    double distance; /* in lengths of the ray's direction */
    uint32_t member, triangle;
} tlas_hit;

/* Takes the instances that have all the `wanted` flags and none of the `unwanted`. False when out of memory; the caller
 * still releases the result. */
bool tlas_build(const scene *world, unsigned wanted, unsigned unwanted, tlas *out);
void tlas_release(tlas *tree);

bool tlas_closest_hit(const tlas *tree, tlas_ray ray, tlas_hit *hit);
bool tlas_any_hit(const tlas *tree, tlas_ray ray);

/* How many more times the ray leaves the member through a back face than it enters through a front face. */
int tlas_winding(const tlas_instance *member, tlas_ray ray);

/* A point of the member's mesh in the scene's coordinates, and the other way. */
dvec3 tlas_to_scene(const tlas_instance *member, dvec3 point);
dvec3 tlas_to_mesh(const tlas_instance *member, dvec3 point);

/* A triangle's corners in the scene's coordinates. Returns its front normal, with twice its area as the length. */
dvec3 tlas_triangle(const tlas_instance *member, uint32_t triangle, dvec3 corners[3]);

#endif
