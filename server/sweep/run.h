/* Renders a sweep on a pool of workers, and hands out its lines as they finish. It knows nothing of HTTP.
 *
 * A few threads each take the next point, have a worker render it, then score and encode it while the worker renders
 * another's. Each waits until its line has been taken, which bounds how far a sweep runs ahead of its reader. */
#ifndef GLISK_SWEEP_RUN_H
#define GLISK_SWEEP_RUN_H

#include "common/budget.h"
#include "glisk/sweep.h"
#include "workers/pool.h"

typedef struct sweep_run sweep_run;

typedef struct {
    pool *workers;
    const glisk_sweep *sweep; /* must outlive the run */
    glisk_limits limits;
    budget *memory;              /* for the points under way, their lines and the references */
    uint64_t own_bytes;          /* of it, what the caller holds while the sweep runs */
    uint64_t point_bytes;        /* what working out one point's request takes */
    uint64_t history_bytes;      /* sweep_history_bytes; may be 0 if the pool runs nothing else */
    double timeout_seconds;      /* for each point */
    double reference_seconds;    /* for each reference, unless the sweep asks for less */
    const atomic_bool *draining; /* once it is true no point is begun; may be NULL */
} sweep_run_desc;

typedef enum {
    SWEEP_LINE,    /* a point's, or the last one, with `done` */
    SWEEP_WAITING, /* nothing finished in time */
    SWEEP_ENDED,   /* the last line has been handed out */
    SWEEP_BROKEN,  /* no memory for a line */
} sweep_event;

/* The room that a temporal sweep needs on its worker, by its first and last frames, which it parses. */
uint64_t sweep_history_bytes(const glisk_sweep *sweep, const glisk_limits *limits);

/* Returns at once. The pool's workers may still be starting. Fails with GLISK_ERROR_BUSY if none has that room. */
sweep_run *sweep_run_start(const sweep_run_desc *desc, glisk_error *error);

/* With SWEEP_LINE, `*line` is JSON, a newline and a terminator, which `*size` leaves out. The caller frees it. */
sweep_event sweep_run_next(sweep_run *run, int timeout_ms, char **line, size_t *size);

/* Cancels what is unfinished. */
void sweep_run_destroy(sweep_run **run);

#endif
