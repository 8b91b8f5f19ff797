#include "base/parallel.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

enum { MAX_THREADS = 15 };

typedef struct {
    size_t count;
    parallel_body *body;
    void *context;
    pthread_t caller;
    atomic_size_t next;
    atomic_bool stopped;
} loop;

static void *take_indices(void *shared)
{
    loop *work = shared;
    for (size_t i; !work->stopped && (i = work->next++) < work->count;)
        if (!work->body(work->context, i, pthread_equal(pthread_self(), work->caller)))
            work->stopped = true;
    return NULL;
}

static size_t spare_processors(void)
{
    cpu_set_t processors;
    return sched_getaffinity(0, sizeof processors, &processors) == 0 ? CPU_COUNT(&processors) - 1 : 0;
}

bool background_begin(background_task *task, void *(*work)(void *context), void *context)
{
    task->running = spare_processors() > 0 && pthread_create(&task->thread, NULL, work, context) == 0;
    return task->running;
}

void background_wait(background_task *task)
{
    if (task->running)
        pthread_join(task->thread, NULL);
    task->running = false;
}

bool parallel_for(size_t count, size_t most_threads, parallel_body *body, void *context)
{
    size_t spare = most_threads ? spare_processors() : 0;
    loop work = {.count = count, .body = body, .context = context, .caller = pthread_self()};
    pthread_t threads[MAX_THREADS];
    size_t started = 0;
    while (started < most_threads && started < spare && started < MAX_THREADS &&
           pthread_create(&threads[started], NULL, take_indices, &work) == 0)
        started++;
    take_indices(&work);
    while (started > 0)
        pthread_join(threads[--started], NULL);
    return !work.stopped;
}
