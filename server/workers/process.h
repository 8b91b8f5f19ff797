/* A worker process as the daemon sees it: starting it, listening to it, telling busy from stuck, and ending it. */
#ifndef GLISK_WORKERS_PROCESS_H
#define GLISK_WORKERS_PROCESS_H

#include <stdatomic.h>
#include <sys/types.h>

#include "workers/channel.h"
#include "workers/refusals.h"

typedef struct {
    pid_t pid;
    int channel;
    int silent_seconds;       /* since its last message */
    atomic_int still_seconds; /* since it last sent a message or used the CPU; other threads read it */
    atomic_bool overdue;      /* silent for a quarter of the patience that it was given; likewise */
    double cpu_ms;
    refusals refused;
} process;

typedef enum {
    PROCESS_SPOKE, /* anything but a heartbeat */
    PROCESS_LOST,  /* dead or stuck */
    PROCESS_WOKEN, /* by `wake` */
    PROCESS_STOP,  /* by `stop` */
} process_event;

/* The worker dies with the thread that starts it. */
bool process_start(process *worker, const worker_setup *setup, glisk_error *error);

/* Waits for the worker's next message, or for one of two descriptors (-1 for none) to become readable. A worker that is
 * silent and uses no CPU is soon lost. One that computes, as in a long slice or a shader compilation, may be silent for
 * `patience` seconds. Its filter is answered meanwhile. */
process_event process_wait(process *worker, int wake, int stop, int patience, message *head);

/* Whether it has shown no sign of life for so long that it is about to be given up. Safe on any thread. */
bool process_stalled(const process *worker);

/* Lets an idle worker release its device and exit. */
void process_dismiss(process *worker);

/* Kills it if it still runs, reaps it, and says how it ended. */
void process_end(process *worker, char *how, size_t size);

#endif
