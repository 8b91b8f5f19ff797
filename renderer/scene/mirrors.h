/* The planes of the objects that ask for a planar reflection. */
#ifndef GLISK_SCENE_MIRRORS_H
#define GLISK_SCENE_MIRRORS_H

#include "scene/camera.h"

/* A G-buffer has five bits for the number of a mirror. */
enum { MAX_MIRRORS = 31 };

/* Objects in one plane share a mirror. */
typedef struct {
    vec4s plane; /* positive on the camera's side */
    bounds box;
    float roughness; /* the greatest */
} mirror;

typedef struct {
    mirror all[MAX_MIRRORS];
    int count;
} mirror_list;

/* Sets each instance's `mirror`. One with no flat side keeps 0. */
bool mirrors_find(scene *world, const camera *eye, mirror_list *out, glisk_error *error);

#endif
