#include "gpu/timeline.h"

#include <math.h>

#include "base/clock.h"

enum { MOST_QUEUED_MS = 100, SLICE_MS = 25, SLICE_THREADS = 1 << 25, RECENT_STAMPS = 32 };

/* Until a device has shown itself slower, it is taken to run twenty threads a nanosecond. */
static const double LEAST_MS_PER_THREAD = 5e-8;

void timeline_open(timeline *t, bool software)
{
    t->software = software;
    glCreateQueries(GL_TIMESTAMP, TIMELINE_STAMPS + 1, t->queries);
    timeline_begin(t);
}

void timeline_close(timeline *t)
{
    if (t->queries[0])
        glDeleteQueries(TIMELINE_STAMPS + 1, t->queries);
}

void timeline_begin(timeline *t)
{
    GLint64 nanoseconds = 0;
    glGetInteger64v(GL_TIMESTAMP, &nanoseconds);
    t->stamped_at = t->reached_at = t->charged_until = clock_ms();
    t->clock_offset = t->stamped_at - 1e-6 * (double)nanoseconds;
}

static void retire_first(timeline *t, double device_ms)
{
    const stamp *s = &t->stamps[t->first];
    double earliest = fmax(s->queued_at, t->reached_at);
    t->reached_at = fmax(fmin(device_ms, clock_ms()), earliest);
    if (s->queried) {
        t->recent_ms += t->reached_at - earliest - t->recent_ms / RECENT_STAMPS;
        t->recent_work += (double)(s->work - t->finished_work) - t->recent_work / RECENT_STAMPS;
    }
    t->finished_work = s->work;
    if (s->account) {
        *s->account += t->reached_at - t->charged_until;
        t->charged_until = t->reached_at;
    }
    if (s->reached_at)
        *s->reached_at = t->reached_at;
    t->first = (t->first + 1) % TIMELINE_STAMPS;
    if (--t->count == 0)
        t->first = 0; /* a driver may allocate for each query at its first use */
}

/* A lost context answers no query, so after a drain those that lack an answer count as reached now. */
static void retire(timeline *t, bool all)
{
    while (t->count > 0) {
        GLuint64 nanoseconds = UINT64_MAX;
        bool queried = t->stamps[t->first].queried;
        if (queried)
            glGetQueryObjectui64v(t->queries[t->first], GL_QUERY_RESULT_NO_WAIT, &nanoseconds);
        if (queried && nanoseconds == UINT64_MAX && !all)
            return;
        retire_first(t, queried ? t->clock_offset + 1e-6 * (double)nanoseconds : 0);
    }
}

/* llvmpipe runs a dispatch at once, but leaves draws and queries to other threads, which only a flush starts. Its
 * barrier lets them finish before the next dispatch takes their cores. */
static void query_timestamp(const timeline *t, GLuint query)
{
    if (t->software)
        glFlush();
    glQueryCounter(query, GL_TIMESTAMP);
    glFlush();
    if (t->software)
        glMemoryBarrier(GL_ALL_BARRIER_BITS);
}

void timeline_stamp(timeline *t, double *account, double *reached_at)
{
    unsigned slot = (t->first + t->count) % TIMELINE_STAMPS;
    bool queried = t->work != t->stamped_work;
    t->stamped_at = clock_ms();
    t->stamped_work = t->work;
    if (queried || account || reached_at) {
        t->stamps[slot] = (stamp){t->stamped_at, t->work, queried, account, reached_at};
        t->count++;
    }
    if (queried)
        query_timestamp(t, t->queries[slot]);
    retire(t, false);
}

bool timeline_stamp_due(const timeline *t)
{
    return t->work - t->stamped_work > SLICE_THREADS || clock_ms() - t->stamped_at > SLICE_MS;
}

bool timeline_backlogged(const timeline *t)
{
    if (t->count == 0)
        return false;
    double ms_per_thread = fmax(t->recent_ms / (t->recent_work + 1), LEAST_MS_PER_THREAD);
    return t->count == TIMELINE_STAMPS || (double)(t->work - t->finished_work) * ms_per_thread > MOST_QUEUED_MS ||
           clock_ms() - t->stamps[t->first].queued_at > MOST_QUEUED_MS;
}

void timeline_drained(timeline *t)
{
    retire(t, true);
    t->finished_work = t->stamped_work = t->work;
    t->drains++;
}

/* With nothing queued since the last flush, the glFinish of Mesa 22's Zink does not wait for what that flush sent. */
void timeline_finish(timeline *t)
{
    glQueryCounter(t->queries[TIMELINE_STAMPS], GL_TIMESTAMP);
    glFinish();
    timeline_drained(t);
}

bool timeline_idle(const timeline *t)
{
    return t->finished_work == t->work;
}
