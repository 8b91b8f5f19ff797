#ifndef GLISK_BASE_PARALLEL_H
#define GLISK_BASE_PARALLEL_H

#include <stdbool.h>
#include <stddef.h>

/* False stops the loop. */
typedef bool parallel_body(void *context, size_t index, bool on_calling_thread);

/* Runs `body` for each index below `count`, in any order: on the calling thread, and on up to `most_threads` more, one
 * for each other processor. False if the loop was stopped. */
bool parallel_for(size_t count, size_t most_threads, parallel_body *body, void *context);

#endif
