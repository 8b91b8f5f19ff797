/* Captures the static scene from each probe, and describes their volumes. */
#ifndef GLISK_PASSES_PROBES_H
#define GLISK_PASSES_PROBES_H

#include "passes/job.h"

/* Makes an atlas of empty probes, `side` texels each way. */
probe_set probes_create(gpu *g, int count, int side);

/* Fills the table of `centres`, once `coarse` has captured the same places. */
void probes_describe(gpu *g, const probe_set *probes, const vec3s *centres, const probe_set *coarse);

region probe_square(const probe_set *probes, int index);

/* Fills `probe_volumes`. */
void probe_volumes_upload(job *j);

#endif
