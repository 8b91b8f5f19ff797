/* Rays against a scene's triangles on the CPU: a tree of instances over one tree for each mesh. Both sides of a
 * triangle are hit. Rays are doubles, so that their own rounding is far below that of the scene's floats. */
#ifndef GLISK_SCENE_BVH_H
#define GLISK_SCENE_BVH_H

#include "scene/box_tree.h"
#include "scene/scene.h"

typedef struct {
    const instance *placed;
    const mesh *shape;
    const box_tree *triangles;
    dvec3 inverse[3]; /* the rows of the inverse of the transform's linear part */
} bvh_member;

/* It points into the scene, which must outlive it. */
typedef struct {
    bvh_member *members; /* the chosen instances, in the scene's order */
    box_tree *meshes;    /* by the scene's index; empty where no member uses the mesh */
    size_t member_count, mesh_count;
    box_tree top;
} bvh;

/* The points origin + t * direction, for t above 0 and below `reach`. */
typedef struct {
    dvec3 origin, direction;
    double reach;
} bvh_ray;

typedef struct {
    double distance; /* in lengths of the ray's direction */
    uint32_t member, triangle;
} bvh_hit;

/* Takes the instances that have all the `wanted` flags and none of the `unwanted`. False when out of memory; the caller
 * still releases the result. */
bool bvh_build(const scene *world, unsigned wanted, unsigned unwanted, bvh *out);
void bvh_release(bvh *tree);

bool bvh_nearest(const bvh *tree, bvh_ray ray, bvh_hit *hit);
bool bvh_blocked(const bvh *tree, bvh_ray ray);

/* How many more times the ray leaves the member through a back face than it enters through a front face. */
int bvh_winding(const bvh_member *member, bvh_ray ray);

/* A point of the member's mesh in the scene's coordinates, and the other way. */
dvec3 bvh_to_scene(const bvh_member *member, dvec3 point);
dvec3 bvh_to_mesh(const bvh_member *member, dvec3 point);

/* A triangle's corners in the scene's coordinates. Returns its front normal, with twice its area as the length. */
dvec3 bvh_triangle(const bvh_member *member, uint32_t triangle, dvec3 corners[3]);

#endif
