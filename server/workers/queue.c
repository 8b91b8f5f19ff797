#include "workers/queue.h"

#include <stdlib.h>
#include <string.h>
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

int queue_add_consumer(job_queue *queue, const struct supervisor *worker)
{
    int pending = eventfd(0, EFD_CLOEXEC | EFD_SEMAPHORE);
    pthread_mutex_lock(&queue->lock);
    queue->consumers[queue->consumer_count].worker = worker;
    queue->consumers[queue->consumer_count].pending = pending;
    queue->consumer_count += pending >= 0;
    pthread_mutex_unlock(&queue->lock);
    return pending;
}

void queue_destroy(job_queue *queue)
{
    for (size_t i = 0; i < queue->consumer_count; i++)
        close(queue->consumers[i].pending);
}

static void job_free(job *done)
{
    job_answer_release(&done->answer);
    close(done->finished);
    close(done->abandoned);
    free(done->task.payload);
    free(done);
}

static void job_unref(job *held, int holds)
{
    if (atomic_fetch_sub(&held->holders, holds) == holds)
        job_free(held);
}

static bool may_take(const job *entry, const struct supervisor *worker)
{
    return !entry->task.worker || entry->task.worker == worker;
}

/* These four need the lock. `before` may be NULL, for the front. */
static void enqueue(job_queue *queue, job *entry, job *before)
{
    if (before)
        TAILQ_INSERT_AFTER(&queue->jobs, before, entry, link);
    else
        TAILQ_INSERT_HEAD(&queue->jobs, entry, link);
    entry->waiting = true;
    queue->waiting++;
    entry->taken_at = 0;
    for (size_t i = 0; i < queue->consumer_count; i++)
        if (may_take(entry, queue->consumers[i].worker))
            eventfd_write(queue->consumers[i].pending, 1);
}

static void dequeue(job_queue *queue, job *entry)
{
    TAILQ_REMOVE(&queue->jobs, entry, link);
    entry->waiting = false;
    queue->waiting--;
    eventfd_t one;
    for (size_t i = 0; i < queue->consumer_count; i++)
        if (may_take(entry, queue->consumers[i].worker))
            eventfd_read(queue->consumers[i].pending, &one);
}

static void set_running(job_queue *queue, const struct supervisor *worker, const job *running)
{
    for (size_t i = 0; i < queue->consumer_count; i++)
        if (queue->consumers[i].worker == worker)
            queue->consumers[i].running = running;
}

static void enqueue_in_turn(job_queue *queue, job *entry)
{
    job *before = TAILQ_LAST(&queue->jobs, job_list);
    while (!entry->task.yields && before && before->task.yields && before->overtaken < MAX_OVERTAKES) {
        before->overtaken++;
        before = TAILQ_PREV(before, job_list, link);
    }
    enqueue(queue, entry, before);
}

job *queue_submit(job_queue *queue, const job_task *task)
{
    job *asked = malloc(sizeof *asked);
    if (!asked) {
        free(task->payload);
        return NULL;
    }
    *asked = (job){.task = *task, .submitted_at = clock_ms(), .holders = 2, .wanted = true};
    const char *argument = task->argument ? task->argument : "";
    asked->task.size += 1 + strlen(argument);
    char *payload = realloc(task->payload, asked->task.size + 1);
    if (payload) {
        asked->task.payload = payload;
        stpcpy(payload + task->size + 1, argument);
    }
    asked->finished = eventfd(0, EFD_CLOEXEC);
    asked->abandoned = eventfd(0, EFD_CLOEXEC);
    if (!payload || asked->finished < 0 || asked->abandoned < 0) {
        job_free(asked);
        return NULL;
    }
    pthread_mutex_lock(&queue->lock);
    forecast_forget_if_idle(queue);
    enqueue_in_turn(queue, asked);
    pthread_mutex_unlock(&queue->lock);
    return asked;
}

void queue_leave(job_queue *queue, job *asked)
{
    pthread_mutex_lock(&queue->lock);
    asked->wanted = false;
    bool was_waiting = asked->waiting;
    if (was_waiting)
        dequeue(queue, asked);
    double waited_until = was_waiting ? clock_ms() : asked->taken_at;
    pthread_mutex_unlock(&queue->lock);
    metrics_add(METRIC_QUEUE_SECONDS, NULL, NULL, (waited_until - asked->submitted_at) / 1000);
    eventfd_write(asked->abandoned, 1);
    job_unref(asked, was_waiting ? 2 : 1);
}

job *queue_take(job_queue *queue, const struct supervisor *worker)
{
    pthread_mutex_lock(&queue->lock);
    job *taken = TAILQ_FIRST(&queue->jobs);
    while (taken && !may_take(taken, worker))
        taken = TAILQ_NEXT(taken, link);
    if (taken) {
        dequeue(queue, taken);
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
    job_unref(taken, 1);
}

void queue_put_back(job_queue *queue, job *taken)
{
    pthread_mutex_lock(&queue->lock);
    set_running(queue, taken->answer.worker, NULL);
    bool wanted = taken->wanted;
    if (wanted)
        enqueue(queue, taken, NULL);
    pthread_mutex_unlock(&queue->lock);
    if (!wanted)
        job_unref(taken, 1);
}
