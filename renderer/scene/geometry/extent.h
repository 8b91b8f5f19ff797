/* A bounding box and a bounding sphere in world space, in double precision. */
#ifndef GLISK_SCENE_GEOMETRY_EXTENT_H
#define GLISK_SCENE_GEOMETRY_EXTENT_H

#include <stdbool.h>

#include "base/dvec3.h"

typedef struct {
    dvec3 min, max, centre;
    double radius;
} extent;

static inline extent extent_empty(void)
{
    return (extent){.min = {{INFINITY, INFINITY, INFINITY}}, .max = {{-INFINITY, -INFINITY, -INFINITY}}};
}

static inline bool extent_is_empty(const extent *span)
{
    return span->min.x > span->max.x;
}

/* Widens the box and moves the centre to its middle. Once all are in, extent_reach gives the radius. */
static inline void extent_add_box(extent *span, dvec3 min, dvec3 max)
{
    for (int i = 0; i < 3; i++) {
        span->min.raw[i] = min.raw[i] < span->min.raw[i] ? min.raw[i] : span->min.raw[i];
        span->max.raw[i] = max.raw[i] > span->max.raw[i] ? max.raw[i] : span->max.raw[i];
    }
    if (!extent_is_empty(span))
        span->centre = dvec3_scale(dvec3_add(span->min, span->max), 0.5);
}

/* How far from `point` anything in it can be, by the tighter of its two shapes. */
static inline double extent_reach(const extent *span, dvec3 point)
{
    if (extent_is_empty(span))
        return 0;
    dvec3 corner;
    for (int i = 0; i < 3; i++)
        corner.raw[i] = fmax(span->max.raw[i] - point.raw[i], point.raw[i] - span->min.raw[i]);
    return fmin(dvec3_length(corner), dvec3_length(dvec3_sub(span->centre, point)) + span->radius);
}

#endif
