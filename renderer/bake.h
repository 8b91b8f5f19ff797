/* The sequence that bakes probes: capture the static scene once, then relight it for each bounce. */
#ifndef GLISK_BAKE_H
#define GLISK_BAKE_H

#include "passes/job.h"

/* Fills `probes`. */
void bake_probes(job *j);

#endif
