/* Boxes along the axes. */
#ifndef GLISK_SCENE_GEOMETRY_BOUNDS_H
#define GLISK_SCENE_GEOMETRY_BOUNDS_H

#include <cglm/struct.h>
#include <stdbool.h>

/* Empty when min is above max. */
typedef struct {
    vec3s min, max;
} bounds;

bounds bounds_empty(void);
bool bounds_is_empty(bounds box);
bounds bounds_union(bounds a, bounds b);
bounds bounds_add_point(bounds box, vec3s point);

/* Bits 0, 1 and 2 of `corner` choose max over min for x, y and z. */
vec3s bounds_corner(bounds box, int corner);

/* The sphere through the corners. Both are zero for an empty box. */
vec3s bounds_centre(bounds box);
float bounds_radius(bounds box);

#endif
