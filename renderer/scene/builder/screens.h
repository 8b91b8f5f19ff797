/* Stands the request's screens in the scene. */
#ifndef GLISK_SCENE_BUILDER_SCREENS_H
#define GLISK_SCENE_BUILDER_SCREENS_H

#include "scene/builder/builder.h"

/* The black plane of a screen, as if the request had listed it among its objects. */
object_spec screen_as_object(const screen_spec *spec);

/* Needs the scene's origin. */
bool screens_build(builder *b);

#endif
