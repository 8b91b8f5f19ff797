#include "workers/queue.h"

#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/clock.h"

void job_answer_release(job_answer *answer)
{
    glisk_result_release(&answer->result);
    free(answer->file);
    answer->file = NULL;
}

bool queue_init(job_queue *queue)
{
    pthread_mutex_init(&queue->lock, NULL);
    TAILQ_INIT(&queue->jobs);
    queue->pending = eventfd(0, EFD_CLOEXEC | EFD_SEMAPHORE);
    return queue->pending >= 0;
}

void queue_destroy(job_queue *queue)
{
    close(queue->pending);
    pthread_mutex_destroy(&queue->lock);
}

static void job_free(job *done)
{
    job_answer_release(&done->answer);
    close(done->finished);
    close(done->abandoned);
    free(done->payload);
    free(done);
}

static void job_let_go(job *held, int holds)
{
    if (atomic_fetch_sub(&held->holders, holds) == holds)
        job_free(held);
}

/* These two need the lock. */
static void enlist(job_queue *queue, job *entry, bool at_front)
{
    if (at_front)
        TAILQ_INSERT_HEAD(&queue->jobs, entry, link);
    else
        TAILQ_INSERT_TAIL(&queue->jobs, entry, link);
    entry->waiting = true;
    eventfd_write(queue->pending, 1);
}

static void delist(job_queue *queue, job *entry)
{
    TAILQ_REMOVE(&queue->jobs, entry, link);
    entry->waiting = false;
    eventfd_t one;
    eventfd_read(queue->pending, &one);
}

job *queue_submit(job_queue *queue, message_type kind, char *payload, size_t size)
{
    job *asked = malloc(sizeof *asked);
    if (!asked) {
        free(payload);
        return NULL;
    }
    *asked = (job){.kind = kind, .payload = payload, .size = size, .holders = 2, .wanted = true};
    asked->finished = eventfd(0, EFD_CLOEXEC);
    asked->abandoned = eventfd(0, EFD_CLOEXEC);
    if (asked->finished < 0 || asked->abandoned < 0) {
        job_free(asked);
        return NULL;
    }
    pthread_mutex_lock(&queue->lock);
    enlist(queue, asked, false);
    pthread_mutex_unlock(&queue->lock);
    return asked;
}

void queue_leave(job_queue *queue, job *asked)
{
    pthread_mutex_lock(&queue->lock);
    asked->wanted = false;
    bool was_waiting = asked->waiting;
    if (was_waiting)
        delist(queue, asked);
    pthread_mutex_unlock(&queue->lock);
    eventfd_write(asked->abandoned, 1);
    job_let_go(asked, was_waiting ? 2 : 1);
}

job *queue_take(job_queue *queue)
{
    pthread_mutex_lock(&queue->lock);
    job *taken = TAILQ_FIRST(&queue->jobs);
    if (taken) {
        delist(queue, taken);
        taken->answer.taken_at = clock_ms();
    }
    pthread_mutex_unlock(&queue->lock);
    return taken;
}

void queue_finish(job *taken)
{
    eventfd_write(taken->finished, 1);
    job_let_go(taken, 1);
}

void queue_put_back(job_queue *queue, job *taken)
{
    pthread_mutex_lock(&queue->lock);
    bool wanted = taken->wanted;
    if (wanted)
        enlist(queue, taken, true);
    pthread_mutex_unlock(&queue->lock);
    if (!wanted)
        job_let_go(taken, 1);
}
