/* Chooses where to add probes, so that the surfaces which rays can hit are each seen well by one. */
#ifndef GLISK_SCENE_PROBES_AUTO_PROBES_H
#define GLISK_SCENE_PROBES_AUTO_PROBES_H

#include "scene/scene.h"

enum { MAX_AUTO_PROBES = 12 };

/* The scene's own probes count as placed. The places depend only on them, on the lights' positions and on the static,
 * unblended instances that show in reflections. Fails only when out of memory. */
bool auto_probes_place(const scene *world, vec3s places[MAX_AUTO_PROBES], int *count, glisk_error *error);

#endif
