/* Puts the screens, with the frames that they show, in the tables of shaders/gpu_scene/screens.glsl. */
#ifndef GLISK_PASSES_FRAMES_H
#define GLISK_PASSES_FRAMES_H

#include "pipeline/job.h"

/* Adds the pixels that frames_upload() reads. */
void frames_hash(const job *j, hasher *hash);
void frames_upload(job *j);

/* "SCREENS" if the scene has any. */
const char *frames_macro(const job *j);
void frames_bind(const job *j);

#endif
