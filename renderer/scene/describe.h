/* What a scene holds, for someone who does not know its models. */
#ifndef GLISK_SCENE_DESCRIBE_H
#define GLISK_SCENE_DESCRIBE_H

#include "scene/scene.h"

/* The JSON of /v1/inspect, which the caller frees. `automatic` are the places of the automatic probes, in the scene's
 * coordinates. */
char *scene_describe(const glisk_request *request, const scene *world, const vec3s *automatic, int automatic_count,
                     glisk_error *error);

#endif
