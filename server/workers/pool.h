/* The worker processes and their queue, as the HTTP side uses them. Every call but the first two is safe on any
 * thread. */
#ifndef GLISK_WORKERS_POOL_H
#define GLISK_WORKERS_POOL_H

#include "workers/devices.h"
#include "workers/supervisor.h"

typedef struct {
    job_queue queue;
    int stop;
    size_t slots, size;
    atomic_size_t slots_taken;
    pthread_mutex_t lock; /* for the supervisors' sequences */
    supervisor supervisors[GLISK_MAX_DEVICES];
} pool;

typedef struct {
    const device_set *devices;      /* one worker each */
    const char *library, *data_dir; /* may be NULL */
    bool trusted_paths;             /* as in glisk_renderer_desc: never for a daemon */
    const char *token_file;         /* hidden from the workers; may be NULL */
    bool token_in_environment;      /* that of the processes above, which are then hidden too */
    sandbox_mode sandbox;
    glisk_limits limits; /* memory_bytes is that of all together */
    size_t queue;        /* how many requests may wait beside those that run */
} pool_desc;

typedef struct {
    job_task task;   /* pool_run takes its payload over */
    double deadline; /* on clock_ms */
    double seconds;  /* if above 0, in place of `deadline`: counted from when a worker takes the job */
    int client;      /* a socket, or -1: the job is cancelled when its peer hangs up */
    int cancel;      /* a descriptor, or -1: likewise when it is readable */
    /* May be NULL. Once it is true, the job is cancelled if it is still waiting, or if it `ends_at_drain`. */
    const atomic_bool *draining;
    bool ends_at_drain;
    double allowed_ms; /* if above 0, the whole time up to `deadline`: the job may then end as JOB_BUSY */
} job_order;

typedef enum {
    JOB_ANSWERED,
    JOB_LATE,      /* the answer has only `taken_at`, which is 0 if no worker took it */
    JOB_BUSY,      /* it left the queue, since it could not start in time; the answer has only `wait_ms` */
    JOB_NO_WORKER, /* the answer has an error */
    JOB_CANCELLED
} job_outcome;

/* Returns at once; the workers start in the background. */
pool *pool_create(const pool_desc *desc, glisk_error *error);
/* No call may be under way. */
void pool_destroy(pool **workers);

/* A request holds a slot from before it is parsed until it is encoded, which bounds the memory of all those steps. */
bool pool_acquire_slot(pool *workers);
void pool_release_slot(pool *workers);

/* Blocks until the job is answered, well or badly, or is no longer wanted. The caller calls job_answer_release. */
job_outcome pool_run(pool *workers, const job_order *order, job_answer *answer);

/* A number for glisk_render_options, on the only worker that may take the frames. */
typedef struct {
    supervisor *worker;
    uint64_t number;
} pool_sequence;

/* Sets room aside for a history of so many bytes, or fails with GLISK_ERROR_BUSY. */
bool pool_begin_sequence(pool *workers, uint64_t bytes, pool_sequence *begun, glisk_error *error);
/* Does nothing for one that is zero. */
void pool_end_sequence(pool *workers, pool_sequence *ended);

size_t pool_count(const pool *workers, worker_state state);
bool pool_is_alive(const pool *workers); /* some worker has not failed */

#endif
