/* Puts the scene in the tables of shaders/gpu_scene/geometry.glsl. */
#ifndef GLISK_PASSES_GEOMETRY_H
#define GLISK_PASSES_GEOMETRY_H

#include "pipeline/job.h"

/* The flags that a G-buffer adds to those of its instances, as in shaders/lib/gbuffer.glsl. */
enum { SURFACE_CATCHER = 1 << 0, SURFACE_TRACED = 1 << 4, SURFACE_MIRROR_SHIFT = 5 };

/* Adds all that meshes_upload() reads. */
void meshes_hash(const job *j, hasher *hash);
void meshes_upload(job *j);

/* The indices of the meshes, in the order of the tables. The caller frees them. */
uint32_t *mesh_order(const job *j);

void instances_upload(job *j);
void instances_release(instance_tables *placed);

/* `samples` is how many jittered frames will be averaged. */
void geometry_bind(const job *j, int samples);

#endif
