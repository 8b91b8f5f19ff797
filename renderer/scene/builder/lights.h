/* The request's lights, and then those of its models. */
#ifndef GLISK_SCENE_BUILDER_LIGHTS_H
#define GLISK_SCENE_BUILDER_LIGHTS_H

#include "scene/scene.h"

/* One of the lights of type `points`, which stay in the request. */
light light_of_points(const light_spec *spec, size_t index, const scene *world);

#endif
