/* Jobs that wait for a worker, first come first served.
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

typedef struct {
    bool ok;
    glisk_result result; /* of a render */
    char *file;          /* of any other job; with a terminator */
    size_t file_size;
    glisk_error error;
    worker_times times;
    double taken_at; /* on clock_ms */
} job_answer;

typedef struct job {
    message_type kind;
    char *payload;
    size_t size;
    job_answer answer; /* the supervisor's until `finished` is readable */
    int finished;
    int abandoned; /* readable once nobody wants the answer */
    atomic_int holders;
    bool waiting, wanted; /* under the queue's lock */
    TAILQ_ENTRY(job) link;
} job;

typedef struct {
    pthread_mutex_t lock;
    TAILQ_HEAD(, job) jobs;
    int pending; /* readable while a job waits */
} job_queue;

void job_answer_release(job_answer *answer);

bool queue_init(job_queue *queue);
void queue_destroy(job_queue *queue);

/* The asking side. queue_submit takes `payload` over, also when it fails and returns NULL. queue_leave lets go of the
 * job, and cancels it if it is unfinished. */
job *queue_submit(job_queue *queue, message_type kind, char *payload, size_t size);
void queue_leave(job_queue *queue, job *asked);

/* The serving side. queue_take returns NULL if another thread was quicker. A job that was taken is either finished, or
 * put back at the front if no worker began it. */
job *queue_take(job_queue *queue);
void queue_finish(job *taken);
void queue_put_back(job_queue *queue, job *taken);

#endif
