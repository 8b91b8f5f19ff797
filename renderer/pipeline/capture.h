/* Places the probes and captures the surfaces that they see. No light changes the result. */
#ifndef GLISK_CAPTURE_H
#define GLISK_CAPTURE_H

#include "pipeline/job.h"

/* Fills `captures`. */
void capture_probes(job *j);

#endif
