#include "workers/supervisor.h"

#include <poll.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "common/log.h"
#include "common/metrics.h"

enum {
    /* How long a worker that is computing may go without a heartbeat, in seconds. While its job is wanted there is no
     * limit but the job's deadline. */
    START_TIMEOUT = 600,
    CANCEL_TIMEOUT = 60,
    JOB_TIMEOUT = INT_MAX,

    DYING_MS = 30000, /* how long a killed worker may take to end */

    MAX_FAILED_STARTS = 8,
    FIRST_RETRY_MS = 50, /* doubled each time */
};

typedef enum { LOSS_DIED, LOSS_STUCK, LOSS_DEVICE, LOSS_START, LOSS_KINDS } loss;
static const char *const LOSS_NAMES[LOSS_KINDS] = {"died", "stuck", "device_lost", "failed_start"};

static bool stopping(const supervisor *self, int timeout_ms)
{
    return poll(&(struct pollfd){.fd = self->stop, .events = POLLIN}, 1, timeout_ms) > 0;
}

static bool read_failure(supervisor *self, glisk_error *error)
{
    bool read = channel_read_error(self->worker.channel, error);
    refusals_explain(&self->worker.refused, error);
    self->device_lost = read && error->code == GLISK_ERROR_DEVICE;
    if (self->device_lost)
        log_line("worker %d lost device %d: %s", self->worker.pid, self->setup.device.index, error->detail);
    return read;
}

static void note_render(supervisor *self, const glisk_result *result)
{
    for (size_t i = 0; i < result->pass_count; i++) {
        const glisk_pass_time *pass = &result->passes[i];
        metrics_add(METRIC_CACHE_HITS, pass->name, NULL, pass->cached);
        metrics_add(METRIC_CACHE_MISSES, pass->name, NULL, !pass->cached);
        if (!pass->cached)
            metrics_add(METRIC_PASS_SECONDS, pass->name, NULL, pass->ms / 1000);
    }
    for (size_t kind = 0; kind < GLISK_HELD_KINDS; kind++)
        self->held[kind] = result->held[kind];
}

static bool read_answer(supervisor *self, const message *head, job *taken)
{
    job_answer *answer = &taken->answer;
    int channel = self->worker.channel;
    if (head->type == MESSAGE_FAILED)
        return read_failure(self, &answer->error);
    if (taken->task.kind == MESSAGE_RENDER || taken->task.kind == MESSAGE_DECODE) {
        answer->ok = head->type == MESSAGE_RESULT && channel_read_result(channel, &answer->result, &answer->times);
    } else if (head->type == MESSAGE_FILE) {
        answer->file = channel_read_file(channel, head);
        answer->file_size = head->size;
        answer->ok = answer->file != NULL;
    }
    return answer->ok;
}

/* Waits for the answer, and passes a cancellation on. False if the worker is lost. */
static bool await_answer(supervisor *self, job *taken)
{
    message head;
    process_event event = process_wait(&self->worker, taken->abandoned, self->stop, JOB_TIMEOUT, &head);
    if (event == PROCESS_WOKEN) {
        channel_send(self->worker.channel, MESSAGE_CANCEL, NULL, 0);
        event = process_wait(&self->worker, -1, self->stop, CANCEL_TIMEOUT, &head);
    }
    return event == PROCESS_SPOKE && read_answer(self, &head, taken);
}

static bool hand_over(supervisor *self, const job *taken)
{
    message head;
    const job_task *task = &taken->task;
    glisk_render_options options = task->options;
    options.ended_sequences = self->ended_sequences;
    return channel_send(self->worker.channel, task->kind, task->payload, task->size) &&
           channel_write(self->worker.channel, &options, sizeof options) &&
           process_wait(&self->worker, -1, self->stop, CANCEL_TIMEOUT, &head) == PROCESS_SPOKE &&
           head.type == MESSAGE_STARTED;
}

/* Returns whether the worker is still of use. The state changes before the client hears, so that what the client asks
 * next is answered truthfully. */
static bool run_job(supervisor *self, job *taken)
{
    self->state = WORKER_BUSY;
    if (!hand_over(self, taken)) {
        /* The worker was gone before it began, so the job is not to blame. */
        queue_put_back(self->queue, taken);
        return false;
    }
    job_answer *answer = &taken->answer;
    if (!await_answer(self, taken)) {
        glisk_error_set(&answer->error, GLISK_ERROR_DEVICE, NULL,
                        "the worker was lost during this request, and is being replaced");
        refusals_explain(&self->worker.refused, &answer->error);
    }
    if (answer->ok && taken->task.kind == MESSAGE_RENDER)
        note_render(self, &answer->result);
    bool usable = answer->ok || answer->error.code != GLISK_ERROR_DEVICE;
    self->state = usable ? WORKER_IDLE : WORKER_STARTING;
    queue_finish(self->queue, taken);
    return usable;
}

static void serve_jobs(supervisor *self)
{
    for (;;) {
        message head;
        process_event event = process_wait(&self->worker, self->pending, self->stop, CANCEL_TIMEOUT, &head);
        if (event == PROCESS_STOP)
            process_dismiss(&self->worker);
        if (event == PROCESS_SPOKE && head.type == MESSAGE_FAILED)
            read_failure(self, &(glisk_error){0});
        if (event != PROCESS_WOKEN)
            return;
        job *taken = queue_take(self->queue, self);
        if (taken && !run_job(self, taken))
            return;
    }
}

/* `error` is set only if the worker says why it cannot start. */
static bool await_ready(supervisor *self, glisk_error *error)
{
    message head;
    if (process_wait(&self->worker, -1, self->stop, START_TIMEOUT, &head) != PROCESS_SPOKE)
        return false;
    if (head.type == MESSAGE_LISTENER) {
        self->worker.refused.listener = channel_read_descriptor(self->worker.channel);
        if (self->worker.refused.listener < 0 ||
            process_wait(&self->worker, -1, self->stop, START_TIMEOUT, &head) != PROCESS_SPOKE)
            return false;
    }
    if (head.type == MESSAGE_FAILED)
        channel_read_error(self->worker.channel, error);
    return head.type == MESSAGE_READY;
}

/* A process that hangs inside a driver outlives SIGKILL. It is left for process_end to reap. */
static bool kill_worker(const supervisor *self)
{
    enum { CHECK_MS = 5 };
    kill(self->worker.pid, SIGKILL);
    for (int waited = 0; waited < DYING_MS; waited += CHECK_MS) {
        siginfo_t ended = {0};
        if (waitid(P_PID, (id_t)self->worker.pid, &ended, WEXITED | WNOHANG | WNOWAIT) != 0 || ended.si_pid)
            return true;
        poll(NULL, 0, CHECK_MS);
    }
    return false;
}

static loss cause_of_loss(const supervisor *self, bool was_ready)
{
    if (!was_ready)
        return LOSS_START;
    if (self->device_lost)
        return LOSS_DEVICE;
    return process_stalled(&self->worker) ? LOSS_STUCK : LOSS_DIED;
}

static void end_worker(supervisor *self, bool was_ready, bool explained)
{
    bool wanted = stopping(self, 0);
    if (!wanted)
        metrics_add(METRIC_WORKER_RESTARTS, LOSS_NAMES[cause_of_loss(self, was_ready)], NULL, 1);
    char how[64] = "cannot be killed, so its device is given up";
    if (kill_worker(self)) {
        process_end(&self->worker, how, sizeof how);
    } else {
        close(self->worker.channel);
        self->state = WORKER_FAILED;
    }
    if (!explained && !wanted)
        log_line("worker %d on device %d %s", self->worker.pid, self->setup.device.index, how);
    refusals_end(&self->worker.refused);
    self->device_lost = false;
    for (size_t kind = 0; kind < GLISK_HELD_KINDS; kind++)
        self->held[kind] = 0;
}

/* One worker, from start to end. Returns whether it became ready. */
static bool run_worker(supervisor *self, glisk_error *error)
{
    if (!process_start(&self->worker, &self->setup, error))
        return false;
    bool ready = await_ready(self, error);
    if (ready) {
        self->starts++;
        self->state = WORKER_IDLE;
        log_line("worker %d is ready on device %d: %s", self->worker.pid, self->setup.device.index,
                 self->setup.device.name);
        serve_jobs(self);
        self->state = WORKER_STARTING;
    }
    end_worker(self, ready, error->code != GLISK_OK);
    return ready;
}

void *supervisor_run(void *argument)
{
    supervisor *self = argument;
    /* A counter that appears with its first event hides that event from rate(). */
    for (size_t i = 0; i < LOSS_KINDS; i++)
        metrics_add(METRIC_WORKER_RESTARTS, LOSS_NAMES[i], NULL, 0);
    int failures = 0;
    while (self->state != WORKER_FAILED && !stopping(self, failures ? FIRST_RETRY_MS << failures : 0)) {
        glisk_error error = {0};
        failures = run_worker(self, &error) ? 0 : failures + 1;
        if (error.code != GLISK_OK)
            log_line("device %d cannot start: %s", self->setup.device.index, error.detail);
        /* A device that worked once may come back after a reset. One that refuses from the outset will not. */
        if (failures == MAX_FAILED_STARTS || (error.code != GLISK_OK && self->starts == 0))
            self->state = WORKER_FAILED;
    }
    return NULL;
}

worker_state supervisor_state(const supervisor *self)
{
    worker_state state = self->state;
    bool running = state == WORKER_IDLE || state == WORKER_BUSY;
    return running && process_stalled(&self->worker) ? WORKER_STALLED : state;
}

const char *worker_state_name(worker_state state)
{
    static const char *const NAMES[] = {
        [WORKER_STARTING] = "starting", [WORKER_IDLE] = "idle",     [WORKER_BUSY] = "busy",
        [WORKER_STALLED] = "stalled",   [WORKER_FAILED] = "failed",
    };
    return NAMES[state];
}
