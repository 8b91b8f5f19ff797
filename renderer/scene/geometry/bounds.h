/* Axis-aligned bounding boxes. */
#ifndef GLISK_SCENE_GEOMETRY_BOUNDS_H
#define GLISK_SCENE_GEOMETRY_BOUNDS_H

#include <cglm/struct.h>
#include <float.h>
#include <stdbool.h>

/* Empty when min is above max. */
typedef struct {
    vec3s min, max;
} bounds;

static inline bounds bounds_empty(void)
{
    return (bounds){{{FLT_MAX, FLT_MAX, FLT_MAX}}, {{-FLT_MAX, -FLT_MAX, -FLT_MAX}}};
}

static inline bool bounds_is_empty(bounds box)
{
    return box.min.x > box.max.x || box.min.y > box.max.y || box.min.z > box.max.z;
}

static inline bounds bounds_union(bounds a, bounds b)
{
    return (bounds){glms_vec3_minv(a.min, b.min), glms_vec3_maxv(a.max, b.max)};
}

static inline bounds bounds_add_point(bounds box, vec3s point)
{
    return bounds_union(box, (bounds){point, point});
}

/* Bits 0, 1 and 2 of `corner` choose max over min for x, y and z. */
static inline vec3s bounds_corner(bounds box, int corner)
{
    return (vec3s){
        {corner & 1 ? box.max.x : box.min.x, corner & 2 ? box.max.y : box.min.y, corner & 4 ? box.max.z : box.min.z}};
}

/* The bounding sphere. Its centre and radius are zero for an empty box. */
static inline vec3s bounds_centre(bounds box)
{
    return bounds_is_empty(box) ? glms_vec3_zero() : glms_vec3_center(box.min, box.max);
}

static inline float bounds_radius(bounds box)
{
    if (bounds_is_empty(box))
        return 0;
    vec3s size = glms_vec3_sub(box.max, box.min);
    return 0.5f * hypotf(hypotf(size.x, size.y), size.z);
}

#endif
