/* Follows the device through its queue with timestamp queries, which it reads without waiting. They time the passes,
 * and serve as the fences that tell how much work is still queued. */
#ifndef GLISK_GPU_TIMELINE_H
#define GLISK_GPU_TIMELINE_H

#include <glad/gl.h>
#include <stdbool.h>
#include <stdint.h>

enum { TIMELINE_STAMPS = 2048 };

/* Times are those of clock_ms(). Work is counted in threads. */
typedef struct {
    double queued_at;
    uint64_t work; /* all that came before it */
    bool queried;  /* if not, no work lies between it and the stamp before */
    double *account, *reached_at;
} stamp;

typedef struct {
    bool software;
    GLuint queries[TIMELINE_STAMPS + 1];
    stamp stamps[TIMELINE_STAMPS]; /* a ring of those that the device is not known to have reached */
    unsigned first, count;
    double clock_offset; /* from the device's clock to the host's */
    double stamped_at, reached_at, charged_until;

    uint64_t work, stamped_work, finished_work;
    double recent_ms, recent_work; /* decaying sums, whose ratio is the cost of a thread */
    unsigned drains;
} timeline;

void timeline_open(timeline *t, bool software);
void timeline_close(timeline *t);

/* Sets the clocks, while the device is idle. The next account is charged from now. */
void timeline_begin(timeline *t);

/* Marks this place in the queue. Once the host and the device have both passed it, `account` grows by the time since
 * the last stamp that had one, and `reached_at` is set. Each may be NULL, and else must last until the next drain. */
void timeline_stamp(timeline *t, double *account, double *reached_at);

/* True if so much time has passed, or so much work was queued, that another stamp is due. */
bool timeline_stamp_due(const timeline *t);

/* True if the host should wait before it queues or stamps any more. */
bool timeline_backlogged(const timeline *t);

/* Tells it that the host has waited for all that was queued. */
void timeline_drained(timeline *t);

/* Waits until it has. */
void timeline_finish(timeline *t);

/* True if no work was queued that the device is not known to have finished. */
bool timeline_idle(const timeline *t);

#endif
