/* The members of `stats` that describe a render, as opposed to its times. */
#ifndef GLISK_FACTS_H
#define GLISK_FACTS_H

#include "pipeline/job.h"

/* A JSON object that the caller frees. `shaded` says whether the job has a picture. */
char *stats_describe(const job *j, bool shaded);

#endif
