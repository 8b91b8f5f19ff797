/* Renders one scene of the self-check in a worker. */
#ifndef GLISK_CHECK_SCENE_H
#define GLISK_CHECK_SCENE_H

#include <cJSON.h>

#include "workers/pool.h"

/* `scene` has a `request`, and may have one of these:
 *
 *   frames  an array of "/pointer=value": each edits the request into a frame of a sequence, and the last is returned
 *   bake    an object with a `request` and a `probe`, whose baked file becomes the scene's global map
 *
 * The caller calls job_answer_release, also on failure, when `answer->error` says why. */
bool check_scene_render(pool *workers, const cJSON *scene, const glisk_limits *limits, job_answer *answer);

#endif
