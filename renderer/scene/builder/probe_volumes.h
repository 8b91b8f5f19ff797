/* Places a request's probes and finds how they nest. */
#ifndef GLISK_SCENE_BUILDER_PROBE_VOLUMES_H
#define GLISK_SCENE_BUILDER_PROBE_VOLUMES_H

#include "scene/scene.h"

/* Needs `world->origin`. False when out of memory. */
bool probe_volumes_build(const glisk_request *request, scene *world);

#endif
