/* Places the probes and captures the surfaces that they see. No light changes the result. */
#ifndef GLISK_PIPELINE_CAPTURE_H
#define GLISK_PIPELINE_CAPTURE_H

#include "pipeline/job.h"

/* It moves the scene's loaded probes to where they were captured. */
probe_captures capture_probes(job *j);

#endif
