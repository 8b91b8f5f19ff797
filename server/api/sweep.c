/* POST /v1/sweep: check the whole sweep, then send each line as the client takes it. */
#include <poll.h>
#include <stdlib.h>
#include <string.h>

#include "api/job.h"
#include "sweep/run.h"

enum {
    HANG_UP_CHECK_MS = 100,
    TREES = 3, /* the document, its numbers as text, and the copy of `base` that is checked */
};

typedef struct {
    api *service;
    int client;
    glisk_sweep *sweep;
    uint64_t tree_bytes;
    sweep_run *run;
    char *line;
    size_t size, sent;
} sweep_call;

static bool has_hung_up(int client)
{
    return poll(&(struct pollfd){.fd = client, .events = POLLRDHUP}, 1, 0) > 0;
}

static ssize_t read_lines(void *state, char *bytes, size_t most)
{
    sweep_call *self = state;
    while (self->sent == self->size) {
        free(self->line);
        self->sent = 0;
        sweep_event event = sweep_run_next(self->run, HANG_UP_CHECK_MS, &self->line, &self->size);
        if (event == SWEEP_ENDED)
            return 0;
        if (event == SWEEP_BROKEN || has_hung_up(self->client))
            return -1;
    }
    size_t count = self->size - self->sent < most ? self->size - self->sent : most;
    memcpy(bytes, self->line + self->sent, count);
    self->sent += count;
    return (ssize_t)count;
}

static void end_call(void *state)
{
    sweep_call *self = state;
    sweep_run_destroy(&self->run);
    glisk_sweep_destroy(&self->sweep);
    self->service->sweeps--;
    free(self->line);
    free(self);
}

static bool start(sweep_call *self, http_call *call, http_reply *reply)
{
    glisk_error error = {0};
    api *service = self->service;
    while (sem_wait(&service->parsers) != 0)
        continue;
    self->sweep = glisk_sweep_parse(call->body, call->body_size, &service->limits, &error);
    bool valid =
        self->sweep && glisk_sweep_has_assets(self->sweep, service->given->data_dir, service->given->library, &error);
    uint64_t history_bytes = valid ? sweep_history_bytes(self->sweep, &service->limits) : 0;
    sem_post(&service->parsers);
    budget_resize(&call->memory, self->tree_bytes + call->body_size);
    sweep_run_desc desc = {.workers = service->workers,
                           .sweep = self->sweep,
                           .memory = call->memory.from,
                           .own_bytes = call->memory.bytes,
                           .point_bytes = self->tree_bytes + call->body_size,
                           .history_bytes = history_bytes,
                           .limits = service->limits,
                           .timeout_seconds = service->given->timeout,
                           .reference_seconds = service->given->reference_seconds,
                           .draining = &service->server.draining};
    self->run = valid ? sweep_run_start(&desc, &error) : NULL;
    if (!self->run)
        http_reply_error(reply, &error);
    return self->run != NULL;
}

void api_sweep(void *user, http_call *call, http_reply *reply)
{
    api *service = user;
    if (api_refuse_if_starting(service, reply))
        return;
    sweep_call *self = calloc(1, sizeof *self);
    if (!self) {
        http_reply_problem(reply, 500, "out of memory for the sweep");
        return;
    }
    *self = (sweep_call){.service = service, .client = call->socket};
    /* Sweeps last long, so they are counted apart and never take the slots of single renders. */
    size_t most = (size_t)service->given->queue + service->workers->size;
    if (++service->sweeps > most) {
        http_reply_problem(reply, 429, "the queue is full: %zu sweeps are under way; try again shortly", most);
    } else if (job_claim_parse(service, call, TREES, &self->tree_bytes, reply) && start(self, call, reply)) {
        http_reply_source(reply, "application/x-ndjson", (http_source){read_lines, end_call, self});
        /* Asks nginx to pass each line on at once. */
        http_reply_header(reply, "X-Accel-Buffering", "no");
        return;
    }
    end_call(self);
}
