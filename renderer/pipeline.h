/* Runs a request's passes in order, each only if the cache lacks its result. */
#ifndef GLISK_PIPELINE_H
#define GLISK_PIPELINE_H

#include "cache.h"
#include "passes/job.h"

/* The job has its device, request, limits and assets. A failure is left in the device's error. */
void pipeline_run(job *j, cache *results, glisk_result *out);

#endif
