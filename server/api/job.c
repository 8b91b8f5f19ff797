#include "api/job.h"

#include <math.h>

#include "base/clock.h"
#include "glisk/store.h"

bool job_claim_memory(const api *service, http_call *call, uint64_t bytes, http_reply *reply)
{
    budget_wait patience = {call->received_at + service->given->timeout * 1000, call->socket, -1};
    budget_resize(&call->memory, call->body_size);
    claim_outcome outcome = budget_reserve(&call->memory, call->body_size + bytes, &patience);
    if (outcome != CLAIM_GRANTED)
        http_reply_no_memory(reply, &call->memory, outcome, call->body_size + bytes);
    return outcome == CLAIM_GRANTED;
}

bool job_claim_parse(const api *service, http_call *call, unsigned copies, uint64_t *bytes, http_reply *reply)
{
    glisk_error error;
    if (glisk_request_measure(call->body, call->body_size, &service->limits, bytes, &error))
        return job_claim_memory(service, call, copies * *bytes, reply);
    http_reply_error(reply, &error);
    return false;
}

/* A bad request, or one that awaits uploads, is answered without waiting behind good ones. The worker parses the text
 * again, which costs less than keeping a second form of every field to send it. */
static bool validate(api *service, job_call *job)
{
    uint64_t bytes;
    if (!job_claim_parse(service, job->call, 1, &bytes, job->reply))
        return false;
    while (sem_wait(&service->parsers) != 0)
        continue;
    double began = clock_ms();
    glisk_request *request = NULL;
    if (!job->amend || job->amend(service, job->call, &job->answer.error))
        request = glisk_request_parse_cached(service->parsed, job->call->body, job->call->body_size, &service->limits,
                                             &job->answer.error);
    bool valid = request && glisk_store_has_assets(service->given->data_dir, request, &job->answer.error);
    glisk_library_add_missing(service->given->library, request, &job->answer.error);
    bytes = valid && job->kind == MESSAGE_RENDER ? budget_for_reply(glisk_request_image_bytes(request)) : 0;
    job->samples = valid && job->kind == MESSAGE_RENDER ? glisk_estimate_samples(request) : 0;
    glisk_request_destroy(&request);
    job->parse_ms = clock_ms() - began;
    sem_post(&service->parsers);
    if (!valid)
        http_reply_error(job->reply, &job->answer.error);
    return valid && job_claim_memory(service, job->call, bytes, job->reply);
}

static void reply_late(const api *service, const job_call *job)
{
    double now = clock_ms(), began = job->answer.taken_at > 0 ? job->answer.taken_at : now;
    double waited = (began - job->call->received_at - job->parse_ms) / 1000;
    double worked = (now - began + job->parse_ms) / 1000;
    const char *advice = waited > service->given->timeout / 4
                             ? "the daemon is busy: try again later, send fewer requests at once, add workers"
                         : job->kind == MESSAGE_RENDER ? "ask for fewer pixels or samples"
                         : job->kind == MESSAGE_BAKE   ? "ask for a lower probe resolution or fewer bounces"
                                                       : "send smaller files";
    http_reply_problem(job->reply, 504,
                       "the deadline of %g s passed after %.2f s of waiting and %.2f s of work; %s, or raise --timeout",
                       service->given->timeout, waited, worked, advice);
}

static void reply_busy(const api *service, const job_call *job)
{
    enum { LONGEST_PAUSE_SECONDS = 30 };
    double waited = (clock_ms() - job->call->received_at) / 1000;
    if (api_is_ready(service) || service->server.stopping)
        http_reply_problem(job->reply, 429,
                           "the work ahead in the queue leaves too little of the deadline of %g s; "
                           "this request waited %.2f s and was not begun, so try again later",
                           service->given->timeout, waited);
    else
        http_reply_problem(job->reply, 503, "no worker can render; this request waited %.2f s and was not begun",
                           waited);
    http_reply_retry_after(job->reply, (unsigned)fmin(floor(job->answer.wait_ms / 1000) + 1, LONGEST_PAUSE_SECONDS));
}

static void run(api *service, job_call *job)
{
    if (api_refuse_if_starting(service, job->reply))
        return;
    http_call *call = job->call;
    job_order order = {.task = {job->kind, call->body, call->body_size, job->argument, .samples = job->samples},
                       .allowed_ms = service->given->timeout * 1000,
                       .deadline = call->received_at + service->given->timeout * 1000,
                       .client = call->socket,
                       .cancel = -1};
    call->body = NULL;
    job_outcome outcome = pool_run(service->workers, &order, &job->answer);
    job->queue_ms = job->answer.taken_at - call->received_at - job->parse_ms;
    if (outcome == JOB_LATE)
        reply_late(service, job);
    else if (outcome == JOB_BUSY)
        reply_busy(service, job);
    else if (outcome == JOB_NO_WORKER)
        http_reply_problem(job->reply, 503, "%s", job->answer.error.detail);
    else if (outcome == JOB_CANCELLED)
        http_reply_problem(job->reply, 400, "the client closed its side of the connection, which cancels a request");
    else if (job->answer.ok)
        job->reply_with(job);
    else
        http_reply_error(job->reply, &job->answer.error);
    job_answer_release(&job->answer);
}

void job_call_run(api *service, job_call *job)
{
    if (!pool_acquire_slot(service->workers)) {
        http_reply_problem(job->reply, 429, "the queue of %d is full; try again shortly", service->given->queue);
        return;
    }
    if (job->kind == MESSAGE_MATERIAL || validate(service, job))
        run(service, job);
    pool_release_slot(service->workers);
}
