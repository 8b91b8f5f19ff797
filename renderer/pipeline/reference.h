/* The path-traced picture of `renderer: "reference"`. */
#ifndef GLISK_REFERENCE_H
#define GLISK_REFERENCE_H

#include "pipeline/job.h"
#include "pipeline/timer.h"

/* Adds what reference_picture() reads beyond the request's rows, its time limit included. */
void reference_hash(const job *j, hasher *hash);

/* Fills the job's picture, or goes on with one that is paused. It needs the trees, the environment, the lights and the
 * sky's table. */
void reference_picture(job *j, timer *t);

#endif
