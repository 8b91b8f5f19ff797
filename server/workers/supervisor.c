#include "workers/supervisor.h"

#include <poll.h>

#include "log.h"

enum {
    /* How long a worker that is computing may go without a heartbeat, in seconds. While its job is wanted there is no
     * limit but the job's deadline. */
    START_PATIENCE = 600,
    CANCEL_PATIENCE = 60,
    JOB_PATIENCE = INT_MAX,

    MAX_FAILED_STARTS = 8,
    FIRST_RETRY_MS = 50, /* doubled each time */
};

static bool stopping(const supervisor *self, int timeout_ms)
{
    struct pollfd stop = {.fd = self->stop, .events = POLLIN};
    return poll(&stop, 1, timeout_ms) > 0;
}

static bool read_answer(supervisor *self, const message *head, job *taken)
{
    job_answer *answer = &taken->answer;
    int channel = self->worker.channel;
    if (head->type == MESSAGE_FAILED)
        return channel_read_error(channel, &answer->error);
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
    process_event event = process_wait(&self->worker, taken->abandoned, self->stop, JOB_PATIENCE, &head);
    if (event == PROCESS_WOKEN) {
        channel_send(self->worker.channel, MESSAGE_CANCEL, NULL, 0);
        event = process_wait(&self->worker, -1, self->stop, CANCEL_PATIENCE, &head);
    }
    return event == PROCESS_SPOKE && read_answer(self, &head, taken);
}

static bool hand_over(supervisor *self, const job *taken)
{
    message head;
    const job_task *task = &taken->task;
    return channel_send(self->worker.channel, task->kind, task->payload, task->size) &&
           channel_write(self->worker.channel, &task->options, sizeof task->options) &&
           process_wait(&self->worker, -1, self->stop, CANCEL_PATIENCE, &head) == PROCESS_SPOKE &&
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
    if (!await_answer(self, taken))
        glisk_error_set(&answer->error, GLISK_ERROR_DEVICE, NULL,
                        "the worker was lost during this request, and is being replaced");
    bool usable = answer->ok || answer->error.code != GLISK_ERROR_DEVICE;
    self->state = usable ? WORKER_IDLE : WORKER_STARTING;
    queue_finish(taken);
    return usable;
}

static void serve_jobs(supervisor *self)
{
    for (;;) {
        message head;
        process_event event = process_wait(&self->worker, self->pending, self->stop, CANCEL_PATIENCE, &head);
        if (event == PROCESS_STOP)
            process_dismiss(&self->worker);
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
    if (process_wait(&self->worker, -1, self->stop, START_PATIENCE, &head) != PROCESS_SPOKE)
        return false;
    if (head.type == MESSAGE_FAILED)
        channel_read_error(self->worker.channel, error);
    return head.type == MESSAGE_READY;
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
        log_line("worker %d is ready on device %d: %s", self->worker.pid, self->device.index, self->device.name);
        serve_jobs(self);
        self->state = WORKER_STARTING;
    }
    char how[64];
    process_end(&self->worker, how, sizeof how);
    if (error->code == GLISK_OK && !stopping(self, 0))
        log_line("worker %d on device %d %s", self->worker.pid, self->device.index, how);
    return ready;
}

void *supervisor_run(void *argument)
{
    supervisor *self = argument;
    int failures = 0;
    while (!stopping(self, failures ? FIRST_RETRY_MS << failures : 0)) {
        glisk_error error = {0};
        failures = run_worker(self, &error) ? 0 : failures + 1;
        if (error.code != GLISK_OK)
            log_line("device %d cannot start: %s", self->device.index, error.detail);
        /* A device that worked once may come back after a reset. One that refuses from the outset will not. */
        if (failures == MAX_FAILED_STARTS || (error.code != GLISK_OK && self->starts == 0)) {
            self->state = WORKER_FAILED;
            break;
        }
    }
    return NULL;
}

worker_state supervisor_state(const supervisor *self)
{
    worker_state state = self->state;
    bool running = state == WORKER_IDLE || state == WORKER_BUSY;
    return running && process_stalled(&self->worker) ? WORKER_STALLED : state;
}
