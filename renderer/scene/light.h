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
    vec3s across;    /* of a box: unit, along its width */
    vec3s size;      /* of a box, which starts at `position` */
    float cos_inner, cos_outer;
    float angular_radius; /* radians; above 0 only for a sun taken from the sky */
    bool shadows;
} light;

/* How far from its position a light can be seen; infinite if it never ends. */
static inline float light_reach(const light *l)
{
    if (l->type == LIGHT_BOX)
        return 1.01F * glms_vec3_norm((vec3s){{l->size.x / 2, l->size.y / 2, l->size.z}});
    return l->type != LIGHT_DIRECTIONAL && l->range > 0 ? l->range : INFINITY;
}

#endif
