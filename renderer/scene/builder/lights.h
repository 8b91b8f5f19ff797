/* The request's lights, and then those of its models. */
#ifndef GLISK_SCENE_BUILDER_LIGHTS_H
#define GLISK_SCENE_BUILDER_LIGHTS_H

#include "scene/builder/builder.h"

/* Needs the scene's origin and markers. Lights of type `points` are too many to copy, and stay in the request. */
bool lights_build(builder *b);

/* One of those. */
light light_of_points(const light_spec *spec, size_t index, const scene *world);

#endif
