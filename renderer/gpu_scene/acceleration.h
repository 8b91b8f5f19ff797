/* Builds the trees of shaders/gpu_scene/bvh.glsl, which says what a shader may ask of them. */
#ifndef GLISK_PASSES_TREES_H
#define GLISK_PASSES_TREES_H

#include "pipeline/job.h"

/* Reads only what meshes_hash() adds. */
void mesh_trees_build(job *j);

/* After mesh_trees_build() and instances_upload(). */
void instance_tree_build(job *j);

/* For program_use(): it leaves out the tests that this scene does not need. It does not need or define MAPS. */
const char *trees_macro(const job *j);

/* Binds the geometry too. */
void trees_bind(const job *j);

#endif
