/* Emissive triangles as lights (shaders/gpu_scene/emitters.glsl). */
#ifndef GLISK_GPU_SCENE_EMITTERS_H
#define GLISK_GPU_SCENE_EMITTERS_H

#include "gpu/texture.h"
#include "scene/scene.h"

typedef struct {
    texture table;
    int count;
    float power;
    float brightest; /* luminance */
    bool elusive;    /* some are in no probe, so that without world-space rays only light samples find them */
    bool mapped;     /* some emit by a map */
} emitter_list;

bool emitters_any(const scene *world);

/* Lists those of the instances that have no flag of `left_out`. */
emitter_list emitters_upload(gpu *g, const scene *world, unsigned left_out);
void emitters_bind(gpu *g, const emitter_list *emitters);

#endif
