/* Runs a request's passes in order, each only if the cache lacks its result. */
#ifndef GLISK_PIPELINE_H
#define GLISK_PIPELINE_H

#include "pipeline/cache.h"
#include "pipeline/job.h"

/* Each takes a job that has its device, request, limits and assets, and leaves a failure in the device's error. */
void pipeline_render(job *j, cache *results, glisk_result *out);
void pipeline_bake(job *j, cache *results, const char *name, uint8_t **file, size_t *size);
char *pipeline_inspect(job *j, cache *results);

#endif
