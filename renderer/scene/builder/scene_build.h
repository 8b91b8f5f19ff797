/* Turns a request and its assets into a scene. */
#ifndef GLISK_SCENE_BUILDER_SCENE_BUILD_H
#define GLISK_SCENE_BUILDER_SCENE_BUILD_H

#include "scene/scene.h"

/* The scene points into the request and the cache, so release it before either is destroyed or trimmed. */
bool scene_build(const glisk_request *request, const glisk_limits *limits, asset_cache *decoded, scene *out,
                 glisk_error *error);

#endif
