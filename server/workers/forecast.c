#include "workers/forecast.h"

#include <math.h>
#include <string.h>

#include "base/clock.h"
#include "workers/supervisor.h"

/* Renders are alike if their samples lie between the same powers of two. Other jobs go by their kind. */
static size_t class_of(const job_task *task)
{
    if (task->samples < 1)
        return task->kind;
    return (size_t)fmin(MESSAGE_CANCEL + log2(task->samples), JOB_CLASSES - 1);
}

void forecast_learn(job_queue *queue, const job *ended)
{
    double *recent = queue->recent_ms[class_of(&ended->task)];
    double took = ended->answer.finished_at - ended->answer.taken_at;
    /* One that failed or was cancelled shows only that it takes at least so long. */
    if (ended->answer.ok || took > recent[0]) {
        recent[1] = recent[0];
        recent[0] = took;
    }
}

void forecast_forget_if_idle(job_queue *queue)
{
    bool idle = TAILQ_EMPTY(&queue->jobs);
    for (size_t i = 0; i < queue->consumer_count; i++)
        idle = idle && !queue->consumers[i].running;
    if (idle)
        memset(queue->recent_ms, 0, sizeof queue->recent_ms);
}

/* One slow job may only have filled the caches or compiled the shaders. So it takes two to show that a class is slow,
 * or one that has used a quarter of the deadline. */
static void expect_durations(const job_queue *queue, double now, double allowed_ms, double expected[JOB_CLASSES])
{
    double running[JOB_CLASSES] = {0};
    for (size_t i = 0; i < queue->consumer_count; i++) {
        const job *taken = queue->consumers[i].running;
        if (taken)
            running[class_of(&taken->task)] = fmax(running[class_of(&taken->task)], now - taken->taken_at);
    }
    for (size_t i = 0; i < JOB_CLASSES; i++) {
        const double *recent = queue->recent_ms[i];
        double longest = fmax(recent[0], running[i]);
        expected[i] = longest > allowed_ms / 4 ? longest : fmin(recent[0], fmax(recent[1], running[i]));
    }
}

typedef struct {
    bool busy;
    double free_in_ms; /* infinite if it has failed */
} outlook;

static outlook worker_outlook(const job_queue *queue, size_t consumer, double now, const double expected[JOB_CLASSES])
{
    const job *taken = queue->consumers[consumer].running;
    worker_state state = supervisor_state(queue->consumers[consumer].worker);
    if (state == WORKER_FAILED)
        return (outlook){true, INFINITY};
    /* A job that nobody wants is being cancelled. */
    bool goes_on = taken && taken->wanted;
    return (outlook){goes_on || state == WORKER_STARTING || state == WORKER_STALLED,
                     goes_on ? fmax(expected[class_of(&taken->task)] - (now - taken->taken_at), 0) : 0};
}

static outlook *first_free(const job_queue *queue, outlook *workers, const job *entry)
{
    outlook *best = workers;
    for (size_t i = 0; i < queue->consumer_count; i++) {
        if (queue->consumers[i].worker == entry->task.worker)
            return &workers[i];
        if (workers[i].free_in_ms < best->free_in_ms || (best->busy && !workers[i].busy))
            best = &workers[i];
    }
    return best;
}

job_forecast forecast_job(job_queue *queue, const job *asked, double allowed_ms)
{
    job_forecast forecast = {0};
    outlook workers[GLISK_MAX_DEVICES] = {0};
    double expected[JOB_CLASSES];
    pthread_mutex_lock(&queue->lock);
    double now = clock_ms();
    expect_durations(queue, now, allowed_ms, expected);
    for (size_t i = 0; i < queue->consumer_count; i++)
        workers[i] = worker_outlook(queue, i, now, expected);
    for (const job *entry = TAILQ_FIRST(&queue->jobs); entry; entry = TAILQ_NEXT(entry, link)) {
        outlook *worker = first_free(queue, workers, entry);
        double work_ms = expected[class_of(&entry->task)];
        if (entry == asked) {
            forecast = (job_forecast){worker->busy, worker->free_in_ms, work_ms};
            break;
        }
        *worker = (outlook){true, worker->free_in_ms + work_ms};
    }
    pthread_mutex_unlock(&queue->lock);
    return forecast;
}
