#include "sweep/run.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/clock.h"
#include "common/error.h"
#include "common/metrics.h"
#include "sweep/line.h"

enum {
    THREADS_PER_WORKER = 3, /* one point is rendered, one is queued, and one is encoded */
    MAX_THREADS = THREADS_PER_WORKER * GLISK_MAX_DEVICES,
    SCORING_NICENESS = 5,
};

struct sweep_run {
    sweep_run_desc desc;
    const glisk_sweep_settings *settings;
    uint64_t count;
    pool_sequence sequence; /* zero unless it is temporal */
    int cancel;             /* readable once `stopping` */
    reference_cache references;
    pthread_t threads[MAX_THREADS];
    size_t thread_count;
    pthread_mutex_t admission; /* points claim their memory in order, since a frame waits for those before it */

    pthread_mutex_t lock; /* guards the rest */
    pthread_cond_t changed;
    size_t threads_ended;
    uint64_t begun, rendered, sent, failed;
    uint32_t frames_failed;                /* since the last that succeeded */
    char *line;                            /* the next to hand out */
    budget_claim line_memory, sent_memory; /* of that one, and of the last that was handed out */
    glisk_pareto front;
    bool stopping, broken, ended;
};

static bool take_next(sweep_run *run, uint64_t *nth)
{
    pthread_mutex_lock(&run->lock);
    bool more = run->begun < run->count && !run->stopping && !(run->desc.draining && *run->desc.draining);
    *nth = run->begun;
    run->begun += more;
    pthread_mutex_unlock(&run->lock);
    return more;
}

/* Fills the point's fault if it gets none. */
static bool claim_memory(const sweep_run *run, sweep_point *point, budget_claim *claim)
{
    const sweep_run_desc *desc = &run->desc;
    uint64_t bytes = desc->point_bytes + budget_for_reply(glisk_sweep_image_bytes(desc->sweep, point->index));
    budget_wait patience = {clock_ms() + desc->timeout_seconds * 1000, -1, run->cancel};
    claim_outcome outcome =
        desc->own_bytes + bytes > desc->memory->capacity ? CLAIM_TOO_LARGE : budget_reserve(claim, bytes, &patience);
    point->fault.stopped = outcome == CLAIM_CANCELLED;
    if (outcome != CLAIM_GRANTED)
        point->fault.status = budget_explain(desc->memory, outcome, desc->own_bytes + bytes, &point->fault.error);
    return outcome == CLAIM_GRANTED;
}

/* A frame waits for the one before it, and goes to the same worker. */
static void await_frame(sweep_run *run, uint64_t nth, job_task *task)
{
    pthread_mutex_lock(&run->lock);
    while (run->rendered != nth && !run->stopping)
        pthread_cond_wait(&run->changed, &run->lock);
    task->options.frames_failed = run->frames_failed;
    pthread_mutex_unlock(&run->lock);
    task->worker = run->sequence.worker;
    task->options.sequence = run->sequence.number;
    task->options.frame = (uint32_t)nth;
    task->options.last_frame = nth + 1 == run->count;
}

static void end_frame(sweep_run *run, const job_answer *answer)
{
    pthread_mutex_lock(&run->lock);
    run->rendered++;
    run->frames_failed = answer->ok ? 0 : run->frames_failed + 1;
    pthread_cond_broadcast(&run->changed);
    pthread_mutex_unlock(&run->lock);
}

static void render_point(sweep_run *run, uint64_t nth, sweep_point *point, bool has_memory)
{
    job_order order = sweep_order(&run->desc, run->cancel);
    order.task.options.displayed = run->settings->compare;
    point->began = clock_ms();
    char *text = has_memory ? glisk_sweep_request(run->desc.sweep, point->index, &point->fault.error) : NULL;
    point->asked_at = clock_ms();
    if (run->sequence.number)
        await_frame(run, nth, &order.task);
    point->ok = text && sweep_ask(&run->desc, order, text, &point->answer, &point->fault);
    if (run->sequence.number)
        end_frame(run, &point->answer);
}

/* These two need the lock. */
static void stop(sweep_run *run)
{
    run->stopping = true;
    eventfd_write(run->cancel, 1);
    pthread_cond_broadcast(&run->changed);
}

static bool await_turn(sweep_run *run, uint64_t nth)
{
    while (!run->stopping && (run->line || (run->sequence.number && run->sent != nth)))
        pthread_cond_wait(&run->changed, &run->lock);
    return !run->stopping;
}

/* Takes the line over, with its claim. A sequence ends at the first frame that a drain has stopped. */
static void hand_over(sweep_run *run, uint64_t nth, const sweep_point *point, char *line, budget_claim *claim)
{
    budget_resize(claim, line ? strlen(line) : 0);
    pthread_mutex_lock(&run->lock);
    if (!await_turn(run, nth)) {
        free(line);
    } else if (point->fault.stopped) {
        if (run->sequence.number)
            stop(run);
    } else {
        bool ranked = !point->ok || !run->settings->compare || glisk_pareto_add(&run->front, point->rank);
        run->broken = !line || !ranked;
        run->line = line;
        run->line_memory = *claim;
        claim->bytes = 0;
        run->sent++;
        run->failed += !point->ok;
        metrics_add(METRIC_SWEEP_POINTS, point->ok ? "ok" : "error", NULL, 1);
        if (run->broken)
            stop(run);
        pthread_cond_broadcast(&run->changed);
    }
    pthread_mutex_unlock(&run->lock);
}

/* False if no point is left. */
static bool run_point(sweep_run *run)
{
    uint64_t nth;
    budget_claim claim = {.from = run->desc.memory};
    pthread_mutex_lock(&run->admission);
    bool more = take_next(run, &nth);
    sweep_point point = {.index = more ? glisk_sweep_index(run->desc.sweep, nth) : 0};
    bool has_memory = more && claim_memory(run, &point, &claim);
    pthread_mutex_unlock(&run->admission);
    if (!more)
        return false;
    render_point(run, nth, &point, has_memory);
    const reference_image *against = NULL;
    if (point.ok && run->settings->compare) {
        against = references_acquire(&run->references, point.index, &point.fault);
        point.ok = against != NULL;
    }
    char *line = point.fault.stopped ? NULL : line_of_point(run->desc.sweep, &point, against);
    if (against)
        references_release(&run->references, against);
    job_answer_release(&point.answer);
    hand_over(run, nth, &point, line, &claim);
    budget_resize(&claim, 0);
    return true;
}

static void *run_thread(void *argument)
{
    sweep_run *run = argument;
    /* A software renderer shares its cores with the scoring, which would add to the next point's cost. On Linux,
     * niceness belongs to a thread. */
    if (run->settings->compare)
        setpriority(PRIO_PROCESS, (id_t)gettid(), getpriority(PRIO_PROCESS, 0) + SCORING_NICENESS);
    while (run_point(run))
        continue;
    pthread_mutex_lock(&run->lock);
    run->threads_ended++;
    pthread_cond_broadcast(&run->changed);
    pthread_mutex_unlock(&run->lock);
    return NULL;
}

/* Returns 0 or an errno. */
static int start_threads(sweep_run *run)
{
    size_t wanted = THREADS_PER_WORKER * (run->sequence.number ? 1 : run->desc.workers->size);
    for (; run->thread_count < wanted && run->thread_count < run->count; run->thread_count++) {
        int failure = pthread_create(&run->threads[run->thread_count], NULL, run_thread, run);
        if (failure)
            return failure;
    }
    return 0;
}

static uint64_t frame_history_bytes(const glisk_sweep *sweep, uint64_t nth, const glisk_limits *limits)
{
    glisk_error ignored; /* the frame fails in its turn */
    char *text = glisk_sweep_request(sweep, glisk_sweep_index(sweep, nth), &ignored);
    glisk_request *request = text ? glisk_request_parse(text, strlen(text), limits, &ignored) : NULL;
    uint64_t bytes = request ? glisk_estimate_history_bytes(request) : 0;
    glisk_request_destroy(&request);
    free(text);
    return bytes;
}

uint64_t sweep_history_bytes(const glisk_sweep *sweep, const glisk_limits *limits)
{
    uint64_t count = glisk_sweep_count(sweep);
    if (!glisk_sweep_settings_of(sweep)->temporal || count == 0)
        return 0;
    uint64_t first = frame_history_bytes(sweep, 0, limits), last = frame_history_bytes(sweep, count - 1, limits);
    return first > last ? first : last;
}

sweep_run *sweep_run_start(const sweep_run_desc *desc, glisk_error *error)
{
    sweep_run *run = allocated(malloc(sizeof *run), error);
    if (!run)
        return NULL;
    int cancel = eventfd(0, EFD_CLOEXEC), failure = cancel < 0 ? errno : 0;
    *run = (sweep_run){.desc = *desc,
                       .settings = glisk_sweep_settings_of(desc->sweep),
                       .count = glisk_sweep_count(desc->sweep),
                       .cancel = cancel,
                       .references = {&run->desc,
                                      cancel,
                                      {.from = desc->memory},
                                      PTHREAD_MUTEX_INITIALIZER,
                                      .changed = PTHREAD_COND_INITIALIZER},
                       .front.timed = true,
                       .admission = PTHREAD_MUTEX_INITIALIZER,
                       .lock = PTHREAD_MUTEX_INITIALIZER,
                       .changed = PTHREAD_COND_INITIALIZER};
    TAILQ_INIT(&run->references.entries);
    bool has_room =
        !run->settings->temporal || pool_begin_sequence(desc->workers, desc->history_bytes, &run->sequence, error);
    if (has_room && !failure)
        failure = start_threads(run);
    if (failure)
        glisk_error_set(error, GLISK_ERROR_MEMORY, NULL, "cannot start the sweep: %s", strerror(failure));
    if (!has_room || failure)
        sweep_run_destroy(&run);
    return run;
}

static void await_line(sweep_run *run, int timeout_ms)
{
    struct timespec until;
    clock_gettime(CLOCK_MONOTONIC, &until);
    long long nanoseconds = until.tv_nsec + timeout_ms * 1000000LL;
    until.tv_sec += nanoseconds / 1000000000;
    until.tv_nsec = nanoseconds % 1000000000;
    while (!run->line && run->threads_ended < run->thread_count &&
           pthread_cond_clockwait(&run->changed, &run->lock, CLOCK_MONOTONIC, &until) == 0)
        continue;
}

sweep_event sweep_run_next(sweep_run *run, int timeout_ms, char **line, size_t *size)
{
    budget_resize(&run->sent_memory, 0);
    pthread_mutex_lock(&run->lock);
    await_line(run, timeout_ms);
    if (!run->line && !run->ended && !run->broken && run->threads_ended == run->thread_count) {
        glisk_pareto_thin(&run->front);
        run->line = line_of_end(run->sent == run->count, run->sent, run->failed, &run->front);
        run->ended = true;
        run->broken = !run->line;
    }
    *line = run->line;
    run->line = NULL;
    run->sent_memory = run->line_memory;
    run->line_memory.bytes = 0;
    sweep_event otherwise = run->ended ? SWEEP_ENDED : SWEEP_WAITING;
    if (run->broken)
        otherwise = SWEEP_BROKEN;
    pthread_cond_broadcast(&run->changed);
    pthread_mutex_unlock(&run->lock);
    *size = *line ? strlen(*line) : 0;
    return *line ? SWEEP_LINE : otherwise;
}

void sweep_run_destroy(sweep_run **run)
{
    sweep_run *ending = *run;
    if (!ending)
        return;
    pthread_mutex_lock(&ending->lock);
    stop(ending);
    pthread_mutex_unlock(&ending->lock);
    for (size_t i = 0; i < ending->thread_count; i++)
        pthread_join(ending->threads[i], NULL);
    pool_end_sequence(ending->desc.workers, &ending->sequence);
    references_clear(&ending->references);
    glisk_pareto_release(&ending->front);
    free(ending->line);
    budget_resize(&ending->line_memory, 0);
    budget_resize(&ending->sent_memory, 0);
    close(ending->cancel);
    free(ending);
    *run = NULL;
}
