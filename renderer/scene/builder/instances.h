/* Turns a request's objects into a scene's origin, meshes, materials, instances and boxes. */
#ifndef GLISK_SCENE_BUILDER_INSTANCES_H
#define GLISK_SCENE_BUILDER_INSTANCES_H

#include "scene/builder/builder.h"

bool instances_build(builder *b);

#endif
