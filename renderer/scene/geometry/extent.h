/* The room that something takes in the world, in double precision: it lies in both a box and a sphere. */
#ifndef GLISK_SCENE_GEOMETRY_EXTENT_H
#define GLISK_SCENE_GEOMETRY_EXTENT_H

#include <stdbool.h>

#include "base/dvec3.h"

typedef struct {
    dvec3 min, max, centre;
    double radius;
} extent;

extent extent_empty(void);
bool extent_is_empty(const extent *room);

/* Widens the box and moves the centre to its middle. Once all are in, extent_reach gives the radius. */
void extent_add_box(extent *room, dvec3 min, dvec3 max);

/* How far from `point` anything in it can be, by the tighter of its two shapes. */
double extent_reach(const extent *room, dvec3 point);

#endif
