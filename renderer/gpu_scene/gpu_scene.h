/* The scene as the device holds it. The pipeline fills the members in this order, each from those before. */
#ifndef GLISK_GPU_SCENE_GPU_SCENE_H
#define GLISK_GPU_SCENE_GPU_SCENE_H

#include "gpu_scene/acceleration.h"
#include "gpu_scene/emitters.h"
#include "gpu_scene/lights.h"
#include "gpu_scene/materials.h"
#include "gpu_scene/screens.h"
#include "gpu_scene/sky_distribution.h"

typedef struct {
    const scene *world;
    uint64_t most_triangles; /* that one view may draw */
    texture brdf_table, lobe_table;
    mesh_tables meshes;
    map_images maps;
    instance_tables instances;
    texture materials;
    screen_tables screens;
    blas_tables blas;
    tlas_tables tlas;
    environment environment;
    sky_distribution sky_distribution;
    light_list lights;
    emitter_list emitters;
} gpu_scene;

/* Sets the uniforms of all of shaders/gpu_scene, with the diffuse sky, and with maps filtered for one sample. */
void gpu_scene_bind(gpu *g, const gpu_scene *s);

#endif
