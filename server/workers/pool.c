#include "workers/pool.h"

#include <errno.h>
#include <math.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/clock.h"
#include "common/budget.h"
#include "common/error.h"
#include "common/log.h"
#include "workers/forecast.h"

enum { MOST_HISTORY_BYTES = 1 << 30 }; /* of the sequences of one worker */

static int add_supervisor(pool *workers, const pool_desc *desc)
{
    supervisor *added = &workers->supervisors[workers->size];
    added->setup = (worker_setup){
        desc->devices->devices[workers->size], desc->sandbox, .token_in_environment = desc->token_in_environment,
        .trusted_paths = desc->trusted_paths, .limits = budget_of_worker(desc->limits, desc->devices->count)};
    snprintf(added->setup.token_file, sizeof added->setup.token_file, "%s", desc->token_file ? desc->token_file : "");
    snprintf(added->setup.library, sizeof added->setup.library, "%s", desc->library ? desc->library : "");
    snprintf(added->setup.data_dir, sizeof added->setup.data_dir, "%s", desc->data_dir ? desc->data_dir : "");
    added->queue = &workers->queue;
    added->stop = workers->stop;
    added->pending = queue_add_consumer(&workers->queue, added);
    int failure = added->pending < 0 ? errno : pthread_create(&added->thread, NULL, supervisor_run, added);
    if (!failure)
        workers->size++;
    return failure;
}

pool *pool_create(const pool_desc *desc, glisk_error *error)
{
    pool *workers = allocated(calloc(1, sizeof *workers), error);
    if (!workers)
        return NULL;
    if (desc->sandbox != SANDBOX_ON)
        log_line("warning: --sandbox %s refuses the workers no system call; render only files that you trust",
                 desc->sandbox == SANDBOX_LOG ? "log" : "off");
    workers->slots = desc->queue + desc->devices->count;
    pthread_mutex_init(&workers->lock, NULL);
    pthread_mutex_init(&workers->queue.lock, NULL);
    TAILQ_INIT(&workers->queue.jobs);
    workers->stop = eventfd(0, EFD_CLOEXEC);
    int failure = workers->stop >= 0 ? 0 : errno;
    while (!failure && workers->size < desc->devices->count)
        failure = add_supervisor(workers, desc);
    if (failure) {
        glisk_error_set(error, GLISK_ERROR_IO, NULL, "cannot start the workers: %s", strerror(failure));
        pool_destroy(&workers);
    }
    return workers;
}

void pool_destroy(pool **workers)
{
    pool *ending = *workers;
    if (!ending)
        return;
    eventfd_write(ending->stop, 1);
    for (size_t i = 0; i < ending->size; i++)
        pthread_join(ending->supervisors[i].thread, NULL);
    queue_destroy(&ending->queue);
    close(ending->stop);
    free(ending);
    *workers = NULL;
}

bool pool_acquire_slot(pool *workers)
{
    size_t taken = workers->slots_taken;
    while (taken < workers->slots)
        if (atomic_compare_exchange_weak(&workers->slots_taken, &taken, taken + 1))
            return true;
    return false;
}

void pool_release_slot(pool *workers)
{
    workers->slots_taken--;
}

static double ms_left(const job_order *order, double taken_at)
{
    if (order->seconds <= 0)
        return order->deadline - clock_ms();
    return order->seconds * 1000 - (taken_at > 0 ? clock_ms() - taken_at : 0);
}

/* A job that began with too little time left would waste the worker, and make the next one late too. */
static bool cannot_start_in_time(pool *workers, const job *asked, const job_order *order, double *wait_ms)
{
    job_forecast forecast = forecast_job(&workers->queue, asked, order->allowed_ms);
    *wait_ms = forecast.wait_ms;
    return forecast.waits && forecast.wait_ms + forecast.work_ms >= order->deadline - clock_ms();
}

static job_outcome await(pool *workers, const job *asked, const job_order *order, double *wait_ms)
{
    enum { CHECK_MS = 100 }; /* how soon a waiting job notices a drain, or that no worker is left */
    const supervisor *only = order->task.worker;
    while (only ? supervisor_state(only) != WORKER_FAILED : pool_is_alive(workers)) {
        double taken_at = asked->taken_at, left = ms_left(order, taken_at);
        if (taken_at == 0 && order->allowed_ms > 0 && cannot_start_in_time(workers, asked, order, wait_ms))
            return JOB_BUSY;
        if (left <= 0)
            return JOB_LATE;
        if (order->draining && *order->draining && (taken_at == 0 || order->ends_at_drain))
            return JOB_CANCELLED;
        struct pollfd fds[] = {{asked->finished, POLLIN, 0}, {order->client, POLLRDHUP, 0}, {order->cancel, POLLIN, 0}};
        poll(fds, 3, (int)ceil(fmin(left, CHECK_MS)));
        eventfd_t signals; /* reading it, unlike polling, is an ordering that ThreadSanitizer knows */
        if (fds[0].revents && eventfd_read(asked->finished, &signals) == 0)
            return JOB_ANSWERED;
        if (fds[1].revents || fds[2].revents)
            return JOB_CANCELLED;
    }
    return JOB_NO_WORKER;
}

job_outcome pool_run(pool *workers, const job_order *order, job_answer *answer)
{
    *answer = (job_answer){0};
    job *asked = queue_submit(&workers->queue, &order->task);
    if (!asked) {
        glisk_error_set(&answer->error, GLISK_ERROR_MEMORY, NULL, "the daemon is out of memory or file descriptors");
        return JOB_ANSWERED;
    }
    job_outcome outcome = await(workers, asked, order, &answer->wait_ms);
    answer->taken_at = asked->taken_at;
    if (outcome == JOB_ANSWERED) {
        *answer = asked->answer;
        asked->answer = (job_answer){0};
    }
    queue_leave(&workers->queue, asked);
    if (outcome == JOB_NO_WORKER)
        glisk_error_set(&answer->error, GLISK_ERROR_DEVICE, NULL, "no worker could be started");
    return outcome;
}

/* The lower the better: a worker that runs comes before one that may never start. */
static int sequence_rank(const supervisor *each)
{
    worker_state state = supervisor_state(each);
    int load = 2 * __builtin_popcount(each->running_sequences) + (state != WORKER_IDLE);
    return state == WORKER_IDLE || state == WORKER_BUSY ? load : load + 2 * GLISK_MAX_SEQUENCES;
}

/* A sequence is let in only if there is room for its history until its end. There is always room for one. */
static bool has_room(const supervisor *each, uint64_t bytes)
{
    for (size_t i = 0; i < GLISK_MAX_SEQUENCES; i++)
        bytes += each->history_bytes[i];
    int count = __builtin_popcount(each->running_sequences);
    return count == 0 ||
           (count < GLISK_MAX_SEQUENCES && bytes <= MOST_HISTORY_BYTES && bytes <= each->setup.limits.memory_bytes / 4);
}

bool pool_begin_sequence(pool *workers, uint64_t bytes, pool_sequence *begun, glisk_error *error)
{
    supervisor *best = NULL;
    bool any_alive = pool_is_alive(workers);
    pthread_mutex_lock(&workers->lock);
    for (size_t i = 0; i < workers->size; i++) {
        supervisor *each = &workers->supervisors[i];
        if ((!any_alive || supervisor_state(each) != WORKER_FAILED) && has_room(each, bytes) &&
            (!best || sequence_rank(each) < sequence_rank(best)))
            best = each;
    }
    if (best) {
        unsigned slot = (unsigned)__builtin_ctz(~best->running_sequences);
        best->running_sequences |= 1U << slot;
        best->ended_sequences &= ~(1U << slot);
        best->history_bytes[slot] = bytes;
        *begun = (pool_sequence){best, slot + 1};
    }
    pthread_mutex_unlock(&workers->lock);
    return best ||
           glisk_error_set(error, GLISK_ERROR_BUSY, NULL,
                           "other temporal sweeps hold all the room for histories; try again when one has ended");
}

void pool_end_sequence(pool *workers, pool_sequence *ended)
{
    if (!ended->worker)
        return;
    pthread_mutex_lock(&workers->lock);
    ended->worker->running_sequences &= ~(1U << (ended->number - 1));
    ended->worker->ended_sequences |= 1U << (ended->number - 1);
    ended->worker->history_bytes[ended->number - 1] = 0;
    pthread_mutex_unlock(&workers->lock);
    *ended = (pool_sequence){0};
}

bool pool_is_alive(const pool *workers)
{
    return pool_count(workers, WORKER_FAILED) < workers->size;
}

size_t pool_count(const pool *workers, worker_state state)
{
    size_t count = 0;
    for (size_t i = 0; i < workers->size; i++)
        count += supervisor_state(&workers->supervisors[i]) == state;
    return count;
}
