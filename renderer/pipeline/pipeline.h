/* Runs a request's steps in order. */
#ifndef GLISK_PIPELINE_PIPELINE_H
#define GLISK_PIPELINE_PIPELINE_H

#include "pipeline/job.h"

/* Each takes a job that has its device, request, limits and caches, and leaves a failure in the device's error. */
void pipeline_render(job *j, glisk_result *out);
void pipeline_bake(job *j, const char *name, uint8_t **file, size_t *size);
char *pipeline_inspect(job *j);

#endif
