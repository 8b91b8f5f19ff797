/* Captures the static scene from each probe, and describes their volumes. */
#ifndef GLISK_PASSES_PROBES_H
#define GLISK_PASSES_PROBES_H

#include "passes/job.h"

/* Makes an atlas of empty probes, `side` texels each way. */
probe_set probes_create(gpu *g, const vec3s *centres, int count, int side);

region probe_square(const probe_set *probes, int index);

/* Fills `probe_volumes`. */
void probe_volumes_upload(job *j);

#endif
