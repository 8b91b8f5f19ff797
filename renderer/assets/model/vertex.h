/* The corners of triangles, laid out as the device reads them. */
#ifndef GLISK_ASSETS_MODEL_VERTEX_H
#define GLISK_ASSETS_MODEL_VERTEX_H

#include <cglm/struct.h>

typedef struct {
    vec3s position;
    float u;
    vec3s normal; /* unit length, or zero for "use the triangle's own" */
    float v;
} vertex;

/* What only some meshes have. */
typedef struct {
    float tangent[4];   /* as in glTF; all zero to derive it from the triangle's UVs */
    float color[4];     /* linear; multiplies the base colour */
    float second_uv[4]; /* two are used */
} vertex_extra;

#endif
