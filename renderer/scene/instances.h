/* Turns a request's objects into a scene's origin, meshes, instances and boxes. */
#ifndef GLISK_SCENE_INSTANCES_H
#define GLISK_SCENE_INSTANCES_H

#include "scene/scene.h"

/* The default material gets the index after the request's own. False when out of memory. */
bool instances_build(const glisk_request *request, scene *world);

#endif
