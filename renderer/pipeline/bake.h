/* Lights the captured probes: direct light, then each bounce. */
#ifndef GLISK_BAKE_H
#define GLISK_BAKE_H

#include "pipeline/job.h"

/* Fills `probes`, which share their surfaces with `captures`. */
void bake_probes(job *j);

/* A bake owns only its light. Its surfaces are the captures', which the cache may have dropped and made anew since. */
void bake_rejoin_captures(job *j);

#endif
