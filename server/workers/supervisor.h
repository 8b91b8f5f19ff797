/* A thread that keeps one device's worker process alive and feeds it jobs. */
#ifndef GLISK_WORKERS_SUPERVISOR_H
#define GLISK_WORKERS_SUPERVISOR_H

#include "workers/process.h"
#include "workers/queue.h"

typedef enum {
    WORKER_STARTING,
    WORKER_IDLE,
    WORKER_BUSY,
    WORKER_STALLED, /* no sign of life for some seconds, or long silent with no job that is wanted */
    WORKER_FAILED,  /* it would not start, and is tried no more */
} worker_state;

typedef struct supervisor {
    worker_setup setup;
    job_queue *queue;
    int pending; /* the queue's signal for this worker */
    int stop;    /* readable when the daemon ends */

    pthread_t thread;
    process worker;
    _Atomic worker_state state;
    atomic_uint starts; /* how many of its workers became ready */
    bool device_lost;
    uint32_t running_sequences;                  /* bit N - 1 stands for sequence N; under the pool's lock */
    _Atomic uint32_t ended_sequences;            /* likewise, but it may be read at any time */
    uint64_t history_bytes[GLISK_MAX_SEQUENCES]; /* of each that is running */
    _Atomic uint64_t held[GLISK_HELD_KINDS];     /* after its latest render */
} supervisor;

/* The thread's function; `argument` is a supervisor with its first four members set. */
void *supervisor_run(void *argument);

/* Safe on any thread. */
worker_state supervisor_state(const supervisor *self);
const char *worker_state_name(worker_state state);

#endif
