/* Puts the video screens, with the frames that they show, in the tables of shaders/gpu_scene/screens.glsl. */
#ifndef GLISK_GPU_SCENE_SCREENS_H
#define GLISK_GPU_SCENE_SCREENS_H

#include "gpu/texture.h"
#include "scene/scene.h"

typedef struct {
    texture table, texels;
} screen_tables;

/* Adds the pixels that screens_upload() reads. */
void screens_hash(gpu *g, const scene *world, asset_cache *decoded, double time, hasher *hash);
screen_tables screens_upload(gpu *g, const scene *world, asset_cache *decoded, double time, const glisk_limits *limits);

/* "SCREENS" if the scene has any. */
const char *screens_macro(const scene *world);
void screens_bind(gpu *g, const screen_tables *screens, const scene *world);

#endif
