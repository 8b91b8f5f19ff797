#ifndef GLISK_BASE_PARALLEL_H
#define GLISK_BASE_PARALLEL_H

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>

/* False stops the loop. */
typedef bool parallel_body(void *context, size_t index, bool on_calling_thread);

/* Runs `body` for each index below `count`, in any order: on the calling thread, and on up to `most_threads` more, one
 * for each other processor. False if the loop was stopped. */
bool parallel_for(size_t count, size_t most_threads, parallel_body *body, void *context);

/* Work that runs beside the caller's. */
typedef struct {
    pthread_t thread;
    bool running;
} background_task;

/* False, with nothing run, if there is no other processor or no thread can be made. */
bool background_begin(background_task *task, void *(*work)(void *context), void *context);
/* Returns at once for a task that is zero, or has been waited for. */
void background_wait(background_task *task);

#endif
