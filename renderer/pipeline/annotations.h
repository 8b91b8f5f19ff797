/* The members of `stats` that say what the id images show. */
#ifndef GLISK_PIPELINE_ANNOTATIONS_H
#define GLISK_PIPELINE_ANNOTATIONS_H

#include <cJSON.h>

#include "techniques/output/segmentation.h"

typedef struct {
    gpu *gpu;
    const glisk_request *request;
    const scene *world;
    const scene_ids *ids;
    const segmentation *seen; /* may be empty */
} labelled_view;

/* The keys of the ids, and with a segmentation `objects` and `annotations`. */
void annotations_describe(const labelled_view *v, cJSON *facts);

#endif
