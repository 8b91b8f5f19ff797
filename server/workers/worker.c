#include "workers/worker.h"

#include <inttypes.h>
#include <malloc.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/overrun.h"
#include "common/log.h"
#include "glisk/memory.h"
#include "workers/jobs.h"
#include "workers/sandbox.h"

enum { HEARTBEAT_MS = 500, WARM_UP_MS = 2000, WORTH_RETRYING_BYTES = 8 << 20 };

typedef struct {
    worker_setup setup;
    glisk_renderer *renderer;
    glisk_request_cache *parsed;
    double last_heartbeat;
    bool cancelled; /* the job in hand */
    double ready_by;
    bool warm_up_unfinished;
} worker;

/* Small, but with something for each pass to do: drivers compile a shader when it is first used. */
static const char WARM_UP[] =
    "{\"scene\": {\"materials\": {\"gloss\": {\"roughness\": 0.2}},"
    "  \"objects\": {\"floor\": {\"shape\": \"plane\", \"size\": 3, \"material\": \"gloss\"},"
    "               \"box\": {\"shape\": \"box\", \"material\": \"gloss\"}},"
    "  \"lights\": {\"sun\": {\"type\": \"directional\"}}},"
    " \"shading_environment\": {\"global\": {\"color\": [0.31, 0.32, 0.33]}, \"probes\": {\"resolution\": 16}},"
    " \"output\": {\"width\": 32, \"height\": 32, \"samples\": 2}}";

static bool message_waiting(int timeout_ms)
{
    return poll(&(struct pollfd){.fd = CHANNEL_WORKER_FD, .events = POLLIN}, 1, timeout_ms) > 0;
}

static bool keep_going(void *user)
{
    worker *self = user;
    double now = clock_ms();
    if (now - self->last_heartbeat >= HEARTBEAT_MS) {
        self->last_heartbeat = now;
        channel_send(CHANNEL_WORKER_FD, MESSAGE_HEARTBEAT, NULL, 0);
    }
    /* During a job the daemon says nothing but CANCEL, or hangs up. The main loop reads whichever it was. */
    self->cancelled = self->cancelled || message_waiting(0);
    return !self->cancelled;
}

static bool keep_warming(void *user)
{
    worker *self = user;
    self->warm_up_unfinished = self->warm_up_unfinished || clock_ms() > self->ready_by;
    return !self->warm_up_unfinished && keep_going(self);
}

static bool render_warm_up(const worker *self, const glisk_progress *progress, glisk_error *error)
{
    glisk_limits limits = glisk_limits_default();
    glisk_request *request = glisk_request_parse(WARM_UP, sizeof WARM_UP - 1, &limits, error);
    glisk_result result = {0};
    bool ok = request && glisk_renderer_render(self->renderer, request, NULL, progress, &result, error);
    glisk_result_release(&result);
    glisk_request_destroy(&request);
    return ok;
}

/* EGL's list may have changed since the daemon read it, and Mesa stands in for a GPU that it cannot drive. */
static bool open_device(worker *self, glisk_error *error)
{
    const glisk_device *wanted = &self->setup.device;
    glisk_renderer_desc desc = job_renderer_desc(&self->setup);
    if (!glisk_device_find(wanted, &desc.device, error))
        return false;
    self->renderer = glisk_renderer_create(&desc, error);
    return self->renderer && glisk_device_confirm(wanted, glisk_renderer_device(self->renderer), error);
}

/* With an empty shader cache the scene takes longer than readiness should wait, so it is cut short here. */
static bool warm_up(worker *self, glisk_error *error)
{
    self->ready_by = clock_ms() + WARM_UP_MS;
    /* An operator's limits may be too tight even for this scene, which says nothing about the device. */
    return render_warm_up(self, &(glisk_progress){keep_warming, self}, error) || error->code == GLISK_ERROR_TOO_LARGE ||
           (self->warm_up_unfinished && error->code == GLISK_ERROR_CANCELLED);
}

static void hide_token(const worker_setup *setup)
{
    glisk_error cause;
    const char *needed[] = {setup->library, setup->data_dir, NULL};
    if (*setup->token_file && !sandbox_hide_file(setup->token_file, needed, &cause))
        log_line("warning: the token file cannot be hidden from the worker: %s", cause.detail);
    if (setup->token_in_environment && !sandbox_hide_processes(&cause))
        log_line("warning: other processes that have GLISK_TOKEN cannot be hidden from the worker: %s", cause.detail);
}

/* The daemon reads the answer, then finds the worker gone and starts another. */
static void fail_and_exit(const glisk_error *why)
{
    channel_send(CHANNEL_WORKER_FD, MESSAGE_FAILED, why, sizeof *why);
    _exit(EXIT_FAILURE);
}

/* A kernel that cannot report the calls still refuses them. */
static bool filter_calls(sandbox_mode mode, glisk_error *error)
{
    glisk_error cause;
    int listener = sandbox_report_calls(&cause);
    if (listener < 0 && mode == SANDBOX_LOG)
        return glisk_error_set(error, cause.code, NULL,
                               "--sandbox log takes seccomp notifications, in Linux 5.7 or later: %s", cause.detail);
    if (listener < 0) {
        log_line("warning: refused system calls will not be named, which takes seccomp notifications, in Linux 5.7 or "
                 "later");
        return sandbox_filter_calls(error);
    }
    bool sent = channel_send(CHANNEL_WORKER_FD, MESSAGE_LISTENER, NULL, 0) &&
                channel_send_descriptor(CHANNEL_WORKER_FD, listener);
    close(listener);
    return sent || glisk_error_set(error, GLISK_ERROR_IO, NULL, "the seccomp filter cannot be handed to the daemon");
}

static bool start(worker *self, glisk_error *error)
{
    bool confined = self->setup.sandbox != SANDBOX_OFF;
    if (confined && !sandbox_drop_privileges(error))
        return false;
    if (confined)
        hide_token(&self->setup);
    if (!open_device(self, error) || !warm_up(self, error))
        return false;
    glisk_memory_confine(self->setup.limits.memory_bytes);
    overrun_set_handler(fail_and_exit);
    return !confined || filter_calls(self->setup.sandbox, error);
}

/* On a GPU the fault may be another tenant's. In software, only the limit can have been reached. */
static void blame_limit(const worker *self, glisk_error *error)
{
    if (error->code == GLISK_ERROR_MEMORY && glisk_renderer_device(self->renderer)->software)
        glisk_error_set(error, GLISK_ERROR_TOO_LARGE, NULL,
                        "out of memory: the request needs more than the %" PRIu64
                        " MiB that the limit memory_bytes leaves a worker; ask for fewer pixels or smaller assets",
                        self->setup.limits.memory_bytes >> 20);
}

static void forget(const worker *self)
{
    glisk_renderer_forget(self->renderer);
    glisk_request_cache_clear(self->parsed);
    malloc_trim(0);
}

/* What earlier requests left in the caches must not decide whether this one fits. */
static bool run_within_memory(worker *self, const job_input *input, glisk_error *error)
{
    uint64_t before = glisk_memory_resident();
    bool ok = job_run(input, error);
    if (ok || error->code != GLISK_ERROR_MEMORY)
        return ok;
    forget(self);
    bool has_more_room =
        !glisk_renderer_device(self->renderer)->software || glisk_memory_resident() + WORTH_RETRYING_BYTES < before;
    if (has_more_room && job_run(input, error))
        return true;
    forget(self);
    blame_limit(self, error);
    return false;
}

/* These return whether the worker can go on. */
static bool send_failure(const glisk_error *error)
{
    return channel_send(CHANNEL_WORKER_FD, MESSAGE_FAILED, error, sizeof *error) && error->code != GLISK_ERROR_DEVICE;
}

static bool refuse_job(const worker *self, const message *head)
{
    glisk_error error;
    glisk_error_set(&error, GLISK_ERROR_MEMORY, NULL, "the worker has no memory for the request's body");
    blame_limit(self, &error);
    return channel_skip(CHANNEL_WORKER_FD, head->size + sizeof(glisk_render_options)) &&
           channel_send(CHANNEL_WORKER_FD, MESSAGE_STARTED, NULL, 0) && send_failure(&error);
}

static bool serve_job(worker *self, const message *head)
{
    char *payload = calloc(head->size + 1, 1);
    if (!payload) {
        forget(self);
        payload = calloc(head->size + 1, 1);
    }
    if (!payload)
        return refuse_job(self, head);
    const char *body_end =
        channel_read(CHANNEL_WORKER_FD, payload, head->size) ? memrchr(payload, '\0', head->size) : NULL;
    glisk_render_options options;
    bool ok = body_end && channel_read(CHANNEL_WORKER_FD, &options, sizeof options) &&
              channel_send(CHANNEL_WORKER_FD, MESSAGE_STARTED, NULL, 0);
    if (ok) {
        job_input input = {.kind = (message_type)head->type,
                           .setup = &self->setup,
                           .renderer = self->renderer,
                           .parsed = self->parsed,
                           .progress = {keep_going, self},
                           .options = &options,
                           .body = payload,
                           .argument = body_end + 1,
                           .size = (size_t)(body_end - payload)};
        glisk_error error = {0};
        self->cancelled = false;
        ok = run_within_memory(self, &input, &error) || send_failure(&error);
    }
    free(payload);
    return ok;
}

/* The first job cancels this, and compiles what it needs itself. */
static bool finish_warm_up(worker *self)
{
    glisk_error error = {0};
    return !self->warm_up_unfinished || render_warm_up(self, &(glisk_progress){keep_going, self}, &error) ||
           error.code != GLISK_ERROR_DEVICE || send_failure(&error);
}

/* A context that was lost between jobs is noticed here, so that no request has to fail for it. */
static bool idle(worker *self)
{
    glisk_error error = {0};
    if (glisk_renderer_check(self->renderer, &error))
        return channel_send(CHANNEL_WORKER_FD, MESSAGE_HEARTBEAT, NULL, 0);
    return send_failure(&error);
}

static bool serve_next(worker *self)
{
    if (!message_waiting(HEARTBEAT_MS))
        return idle(self);
    message head;
    if (!channel_read(CHANNEL_WORKER_FD, &head, sizeof head))
        return false;
    if (head.type >= MESSAGE_RENDER && head.type <= MESSAGE_DECODE)
        return serve_job(self, &head);
    return head.type == MESSAGE_CANCEL;
}

int worker_main(void)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    prctl(PR_SET_NAME, "glisk-worker");
    worker self = {0};
    message head;
    if (!channel_read(CHANNEL_WORKER_FD, &head, sizeof head) || head.type != MESSAGE_SETUP ||
        !channel_read(CHANNEL_WORKER_FD, &self.setup, sizeof self.setup)) {
        log_line("only `glisk serve` starts workers");
        return EXIT_FAILURE;
    }
    glisk_error error = {0};
    self.parsed = self.setup.limits.cache_bytes > 0 ? glisk_request_cache_create() : NULL;
    bool started = start(&self, &error);
    bool serving = started && channel_send(CHANNEL_WORKER_FD, MESSAGE_READY, NULL, 0) && finish_warm_up(&self);
    if (!started)
        send_failure(&error);
    while (serving)
        serving = serve_next(&self);
    glisk_renderer_destroy(&self.renderer);
    glisk_request_cache_destroy(&self.parsed);
    /* Exit handlers are skipped: a sanitizer's leak check needs ptrace, which the filter refuses. */
    _exit(started ? EXIT_SUCCESS : EXIT_FAILURE);
}
