#include "common/budget.h"

#include <inttypes.h>
#include <malloc.h>
#include <poll.h>

#include "base/clock.h"

enum { RETRY_MS = 10, WORTH_TRIMMING_BYTES = 64 << 20 };

/* Enough to parse a million lights when the whole is 2 GiB. Past the most, a longer queue is of less use than larger
 * scenes. */
static uint64_t budget_of_daemon(uint64_t memory_bytes)
{
    const uint64_t most = 8ULL << 30, share = memory_bytes / 100 * 35;
    return share < most ? share : most;
}

glisk_limits budget_of_worker(glisk_limits whole, size_t workers)
{
    glisk_limits part = whole;
    part.memory_bytes = (whole.memory_bytes - budget_of_daemon(whole.memory_bytes)) / workers;
    if (part.cache_bytes > part.memory_bytes / 2)
        part.cache_bytes = part.memory_bytes / 2;
    return part;
}

budget budget_make(uint64_t memory_bytes)
{
    return (budget){.lock = PTHREAD_MUTEX_INITIALIZER, .capacity = budget_of_daemon(memory_bytes)};
}

uint64_t budget_held(budget *from)
{
    pthread_mutex_lock(&from->lock);
    uint64_t held = from->held;
    pthread_mutex_unlock(&from->lock);
    return held;
}

/* These two need the lock. */
static bool take(budget_claim *claim, uint64_t bytes)
{
    budget *from = claim->from;
    if (bytes > claim->bytes && from->held - claim->bytes + bytes > from->capacity)
        return false;
    from->held = from->held - claim->bytes + bytes;
    claim->bytes = bytes;
    return true;
}

static claim_outcome wait_a_moment(const budget_claim *claim, uint64_t bytes, const budget_wait *patience)
{
    budget *from = claim->from;
    /* Nobody is at work who could make room, so one of those who wait has to give way. */
    if (from->held_by_waiters + claim->bytes == from->held && from->held_by_waiters + bytes > from->capacity)
        return CLAIM_BUSY;
    if (clock_ms() >= patience->deadline)
        return CLAIM_LATE;
    from->held_by_waiters += claim->bytes;
    pthread_mutex_unlock(&from->lock);
    struct pollfd ends[] = {{patience->client, POLLRDHUP, 0}, {patience->cancel, POLLIN, 0}};
    bool cancelled = poll(ends, 2, RETRY_MS) > 0;
    pthread_mutex_lock(&from->lock);
    from->held_by_waiters -= claim->bytes;
    return cancelled ? CLAIM_CANCELLED : CLAIM_GRANTED;
}

claim_outcome budget_reserve(budget_claim *claim, uint64_t bytes, const budget_wait *patience)
{
    if (bytes > claim->from->capacity)
        return CLAIM_TOO_LARGE;
    claim_outcome outcome = CLAIM_GRANTED;
    pthread_mutex_lock(&claim->from->lock);
    while (outcome == CLAIM_GRANTED && !take(claim, bytes))
        outcome = patience ? wait_a_moment(claim, bytes, patience) : CLAIM_BUSY;
    pthread_mutex_unlock(&claim->from->lock);
    return outcome;
}

void budget_resize(budget_claim *claim, uint64_t bytes)
{
    if (bytes == claim->bytes)
        return;
    /* What was freed in small pieces stays with one thread's heap, where the next claim cannot use it. */
    if (claim->bytes > bytes + WORTH_TRIMMING_BYTES)
        malloc_trim(0);
    pthread_mutex_lock(&claim->from->lock);
    claim->from->held = claim->from->held - claim->bytes + bytes;
    pthread_mutex_unlock(&claim->from->lock);
    claim->bytes = bytes;
}

unsigned budget_explain(const budget *from, claim_outcome outcome, uint64_t bytes, glisk_error *error)
{
    if (outcome == CLAIM_TOO_LARGE) {
        glisk_error_set(error, GLISK_ERROR_TOO_LARGE, NULL,
                        "the request or its reply needs %" PRIu64 " MiB in the daemon, more than the %" PRIu64
                        " MiB that the limit memory_bytes leaves it",
                        (bytes >> 20) + 1, from->capacity >> 20);
        return 413;
    }
    if (outcome == CLAIM_LATE) {
        glisk_error_set(error, GLISK_ERROR_BUSY, NULL,
                        "the whole deadline was spent waiting for memory that other requests hold; try again later");
        return 429;
    }
    if (outcome == CLAIM_CANCELLED) {
        glisk_error_set(error, GLISK_ERROR_CANCELLED, NULL,
                        "the client closed its side of the connection, which cancels a request");
        return 400;
    }
    glisk_error_set(error, GLISK_ERROR_MEMORY, NULL,
                    "the queue is full: other requests hold what the limit memory_bytes allows; try again shortly");
    return 429;
}

uint64_t budget_for_reply(uint64_t pixel_bytes)
{
    return 3 * pixel_bytes;
}
