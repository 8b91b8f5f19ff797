/* The cache key of each step: a hash of the rows of the request that it reads, and of the assets and results too. */
#ifndef GLISK_PIPELINE_KEYS_H
#define GLISK_PIPELINE_KEYS_H

#include "pipeline/job.h"

/* In the order that they run. */
typedef enum {
    STEP_MESHES,
    STEP_MAPS,
    STEP_LOBE_TABLE,
    STEP_SCREENS,
    STEP_BVH,
    STEP_TLAS,
    STEP_ENVIRONMENT,
    STEP_LIGHT_GRID,
    STEP_SKY_DISTRIBUTION,
    STEP_SKY_PEAKS,
    STEP_EMITTERS,
    STEP_SHADOWS,
    STEP_CAPTURES,
    STEP_PROBES,
    STEP_PICTURE,
    STEP_REFERENCE,
} step_id;

digest step_key(const job *j, step_id step);

/* For a sequence: all that colours a surface which stays in place, and all that moves one. */
digest sequence_light_key(const job *j);
digest sequence_shape_key(const job *j);

#endif
