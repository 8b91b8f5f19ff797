/* Where an object stands in the world, in double precision. */
#ifndef GLISK_SCENE_GEOMETRY_PLACEMENT_H
#define GLISK_SCENE_GEOMETRY_PLACEMENT_H

#include "base/dvec3.h"
#include "request/request.h"

typedef struct {
    dvec3 axes[3], centre; /* these take the object's mesh into the world */
    dvec3 size;            /* what the axes stretch a unit mesh by, before the object's scale */
    dvec3 pivot;           /* the point of an inline mesh that becomes its mesh's origin */
    dvec3 min, max;        /* the tight box, relative to `centre` */
    double radius;         /* of a sphere about `centre` that holds it */
} placement;

/* A model's has no box or sphere. */
placement placement_of(const object_spec *object);

#endif
