/* Puts meshes and instances in the tables of shaders/gpu_scene/geometry.glsl. */
#ifndef GLISK_GPU_SCENE_GEOMETRY_H
#define GLISK_GPU_SCENE_GEOMETRY_H

#include "gpu/texture.h"
#include "scene/mirrors.h"

/* The scene's meshes, in the order of their keys. */
typedef struct {
    texture vertices, extras, triangles;
} mesh_tables;

/* Where one of them starts in each table. */
typedef struct {
    size_t vertex, extra, triangle;
} mesh_start;

typedef struct {
    texture rows;
    mesh_start *starts;   /* by mesh */
    uint32_t *draw_order; /* instances, with those that one call can draw together */
    bool any_low_lod, any_hairline;
} instance_tables;

/* Adds all that meshes_upload() reads. */
void meshes_hash(gpu *g, const scene *world, hasher *hash);
mesh_tables meshes_upload(gpu *g, const scene *world);

/* The indices of the meshes, in the order of the tables. The caller frees them. */
uint32_t *mesh_order(gpu *g, const scene *world);

instance_tables instances_upload(gpu *g, const scene *world, const mirror_list *mirrors);
void instances_release(instance_tables *instances);

void geometry_bind(gpu *g, const mesh_tables *meshes, const instance_tables *instances);

#endif
