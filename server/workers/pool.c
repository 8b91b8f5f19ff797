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

struct pool {
    job_queue queue;
    int stop;
    size_t places;
    atomic_size_t places_taken;
    size_t size;
    supervisor supervisors[GLISK_MAX_DEVICES];
};

static int add_supervisor(pool *workers, const pool_desc *desc)
{
    supervisor *added = &workers->supervisors[workers->size];
    added->device = desc->devices->devices[workers->size];
    added->setup.device = added->device.index;
    added->setup.trusted_paths = desc->trusted_paths;
    added->setup.limits = desc->limits;
    snprintf(added->setup.library, sizeof added->setup.library, "%s", desc->library ? desc->library : "");
    snprintf(added->setup.data_dir, sizeof added->setup.data_dir, "%s", desc->data_dir ? desc->data_dir : "");
    added->queue = &workers->queue;
    added->stop = workers->stop;
    int failure = pthread_create(&added->thread, NULL, supervisor_run, added);
    if (!failure)
        workers->size++;
    return failure;
}

pool *pool_create(const pool_desc *desc, glisk_error *error)
{
    pool *workers = calloc(1, sizeof *workers);
    if (!workers) {
        glisk_error_set(error, GLISK_ERROR_MEMORY, NULL, "out of memory");
        return NULL;
    }
    workers->places = desc->queue + desc->devices->count;
    workers->stop = eventfd(0, EFD_CLOEXEC);
    int failure = queue_init(&workers->queue) && workers->stop >= 0 ? 0 : errno;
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

bool pool_take_place(pool *workers)
{
    size_t taken = workers->places_taken;
    while (taken < workers->places)
        if (atomic_compare_exchange_weak(&workers->places_taken, &taken, taken + 1))
            return true;
    return false;
}

void pool_give_place(pool *workers)
{
    workers->places_taken--;
}

static job_outcome await(const pool *workers, const job *asked, const job_order *order)
{
    enum { CHECK_MS = 500 }; /* how soon a waiting job notices that no worker is left */
    double left;
    while ((left = order->deadline - clock_ms()) > 0 && pool_count(workers, WORKER_FAILED) < workers->size) {
        struct pollfd fds[] = {{asked->finished, POLLIN, 0}, {order->client, POLLRDHUP, 0}};
        poll(fds, 2, (int)ceil(fmin(left, CHECK_MS)));
        eventfd_t signals; /* reading it, unlike polling, is an ordering that ThreadSanitizer knows */
        if (fds[0].revents && eventfd_read(asked->finished, &signals) == 0)
            return JOB_ANSWERED;
        if (fds[1].revents)
            return JOB_CLIENT_GONE;
    }
    return JOB_LATE;
}

job_outcome pool_run(pool *workers, const job_order *order, job_answer *answer)
{
    *answer = (job_answer){0};
    job *asked = queue_submit(&workers->queue, order->kind, order->payload, order->size);
    if (!asked) {
        glisk_error_set(&answer->error, GLISK_ERROR_MEMORY, NULL, "the daemon is out of memory or file descriptors");
        return JOB_ANSWERED;
    }
    job_outcome outcome = await(workers, asked, order);
    if (outcome == JOB_ANSWERED) {
        *answer = asked->answer;
        asked->answer = (job_answer){0};
    }
    queue_leave(&workers->queue, asked);
    return outcome;
}

size_t pool_size(const pool *workers)
{
    return workers->size;
}

const supervisor *pool_supervisor(const pool *workers, size_t index)
{
    return &workers->supervisors[index];
}

size_t pool_count(const pool *workers, worker_state state)
{
    size_t count = 0;
    for (size_t i = 0; i < workers->size; i++)
        count += supervisor_state(&workers->supervisors[i]) == state;
    return count;
}

size_t pool_places_taken(const pool *workers)
{
    return workers->places_taken;
}
