/* Jobs that wait for a worker, first come first served, but that a few others may overtake a sweep's.
 *
 * A job has two holders: the connection's thread that asked, and the queue or the supervisor that took it. Either may
 * let go first, which is how a deadline is answered on time while the worker is still in a slice. Every signal is an
 * eventfd, so that each side can wait for it and for its own socket in one poll. */
#ifndef GLISK_WORKERS_QUEUE_H
#define GLISK_WORKERS_QUEUE_H

#include <pthread.h>
#include <stdatomic.h>
#include <sys/queue.h>

#include "workers/channel.h"

struct supervisor;

enum { JOB_CLASSES = 64 }; /* of jobs that take about equally long */

/* What is asked for. */
typedef struct {
    message_type kind;
    char *payload; /* from malloc, with a terminator */
    size_t size;
    const char *argument; /* may be NULL. queue_submit appends it to the payload, as channel.h lays a job out */
    glisk_render_options options;
    const struct supervisor *worker; /* the only one that may take it; NULL for any */
    bool yields;                     /* to jobs that come later and do not yield, up to a point */
    double samples;                  /* glisk_estimate_samples of a render; 0 if not known */
} job_task;

typedef struct {
    bool ok;
    glisk_result result; /* of a render */
    char *file;          /* of any other job; with a terminator */
    size_t file_size;
    glisk_error error;
    worker_times times;
    const struct supervisor *worker;
    double taken_at, finished_at; /* on clock_ms */
    double wait_ms;               /* see JOB_BUSY */
} job_answer;

typedef struct job {
    job_task task;
    double submitted_at;
    _Atomic double taken_at; /* 0 while it waits */
    job_answer answer;       /* the supervisor's until `finished` is readable */
    int finished;
    int abandoned; /* readable once nobody wants the answer */
    atomic_int holders;
    bool waiting, wanted; /* under the queue's lock */
    unsigned overtaken;   /* likewise */
    TAILQ_ENTRY(job) link;
} job;

typedef struct {
    pthread_mutex_t lock;
    TAILQ_HEAD(job_list, job) jobs;
    struct {
        const struct supervisor *worker;
        int pending; /* readable while a job waits that this worker may take */
        const job *running;
    } consumers[GLISK_MAX_DEVICES];
    size_t consumer_count;
    atomic_size_t waiting;            /* how many jobs; may be read without the lock */
    double recent_ms[JOB_CLASSES][2]; /* what the last two of each class took, the later first */
} job_queue;

void job_answer_release(job_answer *answer);

/* Before any job. Returns the worker's `pending`, or -1. */
int queue_add_consumer(job_queue *queue, const struct supervisor *worker);
void queue_destroy(job_queue *queue);

/* The asking side. queue_submit takes the payload over, also when it fails and returns NULL. queue_leave lets go of the
 * job, and cancels it if it is unfinished. */
job *queue_submit(job_queue *queue, const job_task *task);
void queue_leave(job_queue *queue, job *asked);

/* The serving side. queue_take returns NULL if another thread was quicker. A job that was taken is either finished, or
 * put back at the front if no worker began it. */
job *queue_take(job_queue *queue, const struct supervisor *worker);
void queue_finish(job_queue *queue, job *taken);
void queue_put_back(job_queue *queue, job *taken);

#endif
