/* The limit memory_bytes, and who gets what of it.
 *
 * Each worker has a fixed part, which the kernel holds it to. The rest is the daemon's, and whatever there grows with a
 * request is claimed from it before it is allocated. Every call is safe on any thread; a claim has one owner. */
#ifndef GLISK_COMMON_BUDGET_H
#define GLISK_COMMON_BUDGET_H

#include <pthread.h>
#include <stdint.h>

#include "glisk/limits.h"

typedef struct {
    pthread_mutex_t lock;
    uint64_t capacity, held;
    uint64_t held_by_waiters;
} budget;

typedef struct {
    budget *from;
    uint64_t bytes;
} budget_claim;

/* What ends a wait. */
typedef struct {
    double deadline; /* on clock_ms */
    int client;      /* a socket, or -1: when its peer hangs up */
    int cancel;      /* a descriptor, or -1: when it is readable */
} budget_wait;

typedef enum { CLAIM_GRANTED, CLAIM_TOO_LARGE, CLAIM_BUSY, CLAIM_LATE, CLAIM_CANCELLED } claim_outcome;

/* The limits for each of so many workers. */
glisk_limits budget_of_worker(glisk_limits whole, size_t workers);

/* The daemon's part. */
budget budget_make(uint64_t memory_bytes);
uint64_t budget_held(budget *from);

/* Makes the claim `bytes` in all, or leaves it as it was. With `patience` it waits for room, unless all that is held is
 * held by others who wait too. */
claim_outcome budget_reserve(budget_claim *claim, uint64_t bytes, const budget_wait *patience);

/* Likewise, whether or not there is room: for less than before, or for memory that is allocated already. */
void budget_resize(budget_claim *claim, uint64_t bytes);

/* Says why `bytes` were not granted, and returns the HTTP status for that. */
unsigned budget_explain(const budget *from, claim_outcome outcome, uint64_t bytes, glisk_error *error);

/* The most that encoding so many bytes of pixels, and writing the files in base64, takes at once. */
uint64_t budget_for_reply(uint64_t pixel_bytes);

#endif
