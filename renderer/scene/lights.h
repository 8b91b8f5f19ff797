/* The request's lights, and then those of its models. */
#ifndef GLISK_SCENE_LIGHTS_H
#define GLISK_SCENE_LIGHTS_H

#include "scene/builder.h"

/* Needs the scene's origin and markers. */
bool lights_build(builder *b);

#endif
