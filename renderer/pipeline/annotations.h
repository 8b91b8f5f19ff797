/* The members of `stats` that say what the id images show. */
#ifndef GLISK_PIPELINE_ANNOTATIONS_H
#define GLISK_PIPELINE_ANNOTATIONS_H

#include <cJSON.h>

#include "pipeline/job.h"

/* The keys of the ids, and with the job's segmentation `objects` and `annotations`. */
void annotations_describe(const job *j, cJSON *facts);

#endif
