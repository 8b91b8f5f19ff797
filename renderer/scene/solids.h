/* Tells the solids of a scene from its rooms. A mesh that closes around a space is a solid, unless it holds another
 * object, a light, a screen or a probe: then it is a room, seen from inside. */
#ifndef GLISK_SCENE_SOLIDS_H
#define GLISK_SCENE_SOLIDS_H

#include "scene/bvh.h"

/* Sets the flag of each member that is a room. The flags start false. */
void solids_find_rooms(const scene *world, const bvh *tree, bool *rooms);

bool solids_contain(const bvh *tree, const bool *rooms, dvec3 point);

#endif
