/* The daemon's side of a worker's seccomp filter: it answers each call that the filter lists, and names it. */
#ifndef GLISK_WORKERS_REFUSALS_H
#define GLISK_WORKERS_REFUSALS_H

#include <sys/types.h>

#include "workers/sandbox.h"

typedef struct {
    sandbox_mode mode;
    int listener;     /* from sandbox_filter_calls; -1 for none */
    char names[1024]; /* of the calls so far, each once, with ", " between them */
} refusals;

/* When the listener is readable: fails the call with EPERM, or with SANDBOX_LOG lets it through. Logs each name once.
 */
void refusals_answer(refusals *calls, pid_t worker);

/* Adds the refused calls to the detail of an error that they may have caused. */
void refusals_explain(const refusals *calls, glisk_error *error);

/* Closes the listener. The names stay. */
void refusals_end(refusals *calls);

#endif
