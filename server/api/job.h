/* What the calls that need a worker share: a slot in the queue, validation, the wait, and every kind of refusal. */
#ifndef GLISK_API_JOB_H
#define GLISK_API_JOB_H

#include "api/api.h"

typedef struct job_call {
    message_type kind;
    const char *argument;                     /* goes to the worker beside the body; may be NULL */
    void (*reply_with)(struct job_call *job); /* called only when the worker has succeeded */
    http_call *call;
    http_reply *reply;
    bool (*amend)(const api *service, http_call *call, glisk_error *error); /* may rewrite the body; may be NULL */

    job_answer answer;
    double parse_ms, queue_ms, samples;
} job_call;

/* Answers the call. `job` has its first six members set. */
void job_call_run(api *service, job_call *job);

/* Makes the call's claim its body and `bytes`, waiting until the deadline. False, with the reply set, if it cannot. */
bool job_claim_memory(const api *service, http_call *call, uint64_t bytes, http_reply *reply);

/* The same for `copies` of what parsing the body takes, which is put in `*bytes`. */
bool job_claim_parse(const api *service, http_call *call, unsigned copies, uint64_t *bytes, http_reply *reply);

#endif
