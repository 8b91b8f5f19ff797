#include "workers/queue.h"

#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/clock.h"
#include "common/metrics.h"
#include "workers/forecast.h"

/* How many single requests may go before a point of a sweep that came first. */
enum { MAX_OVERTAKES = 4 };

void job_answer_release(job_answer *answer)
{
    glisk_result_release(&answer->result);
    free(answer->file);
    answer->file = NULL;
}

void queue_init(job_queue *queue)
{
    *queue = (job_queue){0};
    pthread_mutex_init(&queue->lock, NULL);
    TAILQ_INIT(&queue->jobs);
}

int queue_add_taker(job_queue *queue, const struct supervisor *worker)
{
    int pending = eventfd(0, EFD_CLOEXEC | EFD_SEMAPHORE);
    pthread_mutex_lock(&queue->lock);
    queue->takers[queue->taker_count].worker = worker;
    queue->takers[queue->taker_count].pending = pending;
    queue->taker_count += pending >= 0;
    pthread_mutex_unlock(&queue->lock);
    return pending;
}

void queue_destroy(job_queue *queue)
{
    for (size_t i = 0; i < queue->taker_count; i++)
        close(queue->takers[i].pending);
    pthread_mutex_destroy(&queue->lock);
}

static void job_free(job *done)
{
    job_answer_release(&done->answer);
    close(done->finished);
    close(done->abandoned);
    free(done->task.payload);
    free(done);
}

static void job_let_go(job *held, int holds)
{
    if (atomic_fetch_sub(&held->holders, holds) == holds)
        job_free(held);
}

static bool may_take(const job *entry, const struct supervisor *worker)
{
    return !entry->task.worker || entry->task.worker == worker;
}

/* These four need the lock. `before` may be NULL, for the front. */
static void enlist(job_queue *queue, job *entry, job *before)
{
    if (before)
        TAILQ_INSERT_AFTER(&queue->jobs, before, entry, link);
    else
        TAILQ_INSERT_HEAD(&queue->jobs, entry, link);
    entry->waiting = true;
    queue->waiting++;
    entry->taken_at = 0;
    for (size_t i = 0; i < queue->taker_count; i++)
        if (may_take(entry, queue->takers[i].worker))
            eventfd_write(queue->takers[i].pending, 1);
}

static void delist(job_queue *queue, job *entry)
{
    TAILQ_REMOVE(&queue->jobs, entry, link);
    entry->waiting = false;
    queue->waiting--;
    eventfd_t one;
    for (size_t i = 0; i < queue->taker_count; i++)
        if (may_take(entry, queue->takers[i].worker))
            eventfd_read(queue->takers[i].pending, &one);
}

static void set_running(job_queue *queue, const struct supervisor *worker, const job *running)
{
    for (size_t i = 0; i < queue->taker_count; i++)
        if (queue->takers[i].worker == worker)
            queue->takers[i].running = running;
}

static void enlist_in_turn(job_queue *queue, job *entry)
{
    job *before = TAILQ_LAST(&queue->jobs, job_list);
    while (!entry->task.yields && before && before->task.yields && before->overtaken < MAX_OVERTAKES) {
        before->overtaken++;
        before = TAILQ_PREV(before, job_list, link);
    }
    enlist(queue, entry, before);
}

job *queue_submit(job_queue *queue, const job_task *task)
{
    job *asked = malloc(sizeof *asked);
    if (!asked) {
        free(task->payload);
        return NULL;
    }
    *asked = (job){.task = *task, .submitted_at = clock_ms(), .holders = 2, .wanted = true};
    asked->finished = eventfd(0, EFD_CLOEXEC);
    asked->abandoned = eventfd(0, EFD_CLOEXEC);
    if (asked->finished < 0 || asked->abandoned < 0) {
        job_free(asked);
        return NULL;
    }
    pthread_mutex_lock(&queue->lock);
    forecast_forget_if_idle(queue);
    enlist_in_turn(queue, asked);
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
    double waited_until = was_waiting ? clock_ms() : asked->taken_at;
    pthread_mutex_unlock(&queue->lock);
    metrics_add(METRIC_QUEUE_SECONDS, NULL, NULL, (waited_until - asked->submitted_at) / 1000);
    eventfd_write(asked->abandoned, 1);
    job_let_go(asked, was_waiting ? 2 : 1);
}

job *queue_take(job_queue *queue, const struct supervisor *worker)
{
    pthread_mutex_lock(&queue->lock);
    job *taken = TAILQ_FIRST(&queue->jobs);
    while (taken && !may_take(taken, worker))
        taken = TAILQ_NEXT(taken, link);
    if (taken) {
        delist(queue, taken);
        set_running(queue, worker, taken);
        taken->answer.worker = worker;
        taken->taken_at = taken->answer.taken_at = clock_ms();
    }
    pthread_mutex_unlock(&queue->lock);
    return taken;
}

void queue_finish(job_queue *queue, job *taken)
{
    taken->answer.finished_at = clock_ms();
    pthread_mutex_lock(&queue->lock);
    set_running(queue, taken->answer.worker, NULL);
    forecast_learn(queue, taken);
    pthread_mutex_unlock(&queue->lock);
    eventfd_write(taken->finished, 1);
    job_let_go(taken, 1);
}

void queue_put_back(job_queue *queue, job *taken)
{
    pthread_mutex_lock(&queue->lock);
    set_running(queue, taken->answer.worker, NULL);
    bool wanted = taken->wanted;
    if (wanted)
        enlist(queue, taken, NULL);
    pthread_mutex_unlock(&queue->lock);
    if (!wanted)
        job_let_go(taken, 1);
}
