/* A light, in the scene's coordinates. */
#ifndef GLISK_SCENE_LIGHT_H
#define GLISK_SCENE_LIGHT_H

#include <cglm/struct.h>

#include "request/request.h"

typedef struct {
    light_kind type;
    vec3s position;
    vec3s direction; /* unit; the way that the light travels */
    vec3s intensity; /* colour times intensity */
    float range;     /* 0 for none */
    float cos_inner, cos_outer;
    float angular_radius; /* radians; above 0 only for a sun taken from the sky */
    bool shadows;
} light;

#endif
