/* Point-in-mesh tests by winding number. A mesh that closes around a space is a solid, unless it holds another
 * object, a light, a screen or a probe: then it is a room, seen from inside. */
#ifndef GLISK_SCENE_PROBES_CONTAINMENT_H
#define GLISK_SCENE_PROBES_CONTAINMENT_H

#include "scene/accel/tlas.h"

/* Sets the flag of each member that is a room. The flags start false. */
void containment_find_rooms(const scene *world, const tlas *tree, bool *rooms);

bool containment_in_solid(const tlas *tree, const bool *rooms, dvec3 point);

#endif
