/* Captures the static scene from each probe, and describes their volumes. */
#ifndef GLISK_PASSES_PROBES_H
#define GLISK_PASSES_PROBES_H

#include "pipeline/job.h"

typedef struct {
    vec3s centre;
    bool loaded;
    bool plain; /* it holds a picture with no distances */
} probe_place;

/* Makes an atlas of empty probes, `side` texels each way. */
probe_set probes_create(gpu *g, int count, int side);

/* Fills both sets' `centres` and completes their `box`, once both have captured those places. */
void probes_describe(gpu *g, probe_set *probes, probe_set *coarse, const probe_place *places);

void probe_copy_light(gpu *g, const probe_set *from, const probe_set *to, int index);

/* Sets `dimmest`, once they are lit. */
void probes_measure(gpu *g, probe_set *probes);

/* Replaces `centres` with a table that also says which probes can see the camera. */
void probes_find_homes(job *j);

vec3s probe_centre(gpu *g, const probe_set *probes, int index);
region probe_square(const probe_set *probes, int index);

/* Fills `probe_volumes`. */
void probe_volumes_upload(job *j);

#endif
