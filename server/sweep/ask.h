/* How a sweep's threads use the workers, and why a point fails. */
#ifndef GLISK_SWEEP_ASK_H
#define GLISK_SWEEP_ASK_H

#include "sweep/run.h"

typedef struct {
    unsigned status; /* as HTTP would answer; 0 if the error's code says it */
    bool stopped;    /* no fault: the sweep was cancelled or the daemon is draining, and the point gets no line */
    glisk_error error;
} sweep_fault;

/* Runs one job, whose kind, options, worker and seconds are in `order`. Takes `text` over. The caller calls
 * job_answer_release. */
bool sweep_ask(const sweep_run_desc *desc, job_order order, char *text, job_answer *answer, sweep_fault *fault);

/* An order that yields to single renders, has a point's deadline, and is cancelled when `cancel` is readable. */
job_order sweep_order(const sweep_run_desc *desc, int cancel);

#endif
