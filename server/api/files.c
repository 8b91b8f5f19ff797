/* The calls whose answer is one file made by a worker: POST /v1/bake, /v1/inspect and /v1/materials. */
#include "api/job.h"

static void reply_with_file(job_call *job)
{
    if (job->kind == MESSAGE_BAKE)
        http_reply_bytes(job->reply, "image/x-exr", job->answer.file, job->answer.file_size);
    else
        http_reply_text(job->reply, "application/json", job->answer.file);
    job->answer.file = NULL;
}

void api_bake(void *user, http_call *call, http_reply *reply)
{
    const char *probe = http_call_parameter(call, "probe");
    if (probe && *probe)
        job_call_run(user, &(job_call){MESSAGE_BAKE, probe, reply_with_file, .call = call, .reply = reply});
    else
        http_reply_problem(reply, 422, "name one of the request's probes: /v1/bake?probe=NAME");
}

void api_inspect(void *user, http_call *call, http_reply *reply)
{
    job_call_run(user, &(job_call){MESSAGE_INSPECT, NULL, reply_with_file, .call = call, .reply = reply});
}

void api_materials(void *user, http_call *call, http_reply *reply)
{
    const char *suffixes = http_call_parameter(call, "suffixes");
    job_call_run(user, &(job_call){MESSAGE_MATERIAL, suffixes, reply_with_file, .call = call, .reply = reply});
}
