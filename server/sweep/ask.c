#include "sweep/ask.h"

#include <string.h>

job_order sweep_order(const sweep_run_desc *desc, int cancel)
{
    return (job_order){.task = {.kind = MESSAGE_RENDER, .options.in_sweep = true, .yields = true},
                       .seconds = desc->timeout_seconds,
                       .client = -1,
                       .cancel = cancel,
                       .draining = desc->draining};
}

bool sweep_ask(const sweep_run_desc *desc, job_order order, char *text, job_answer *answer, sweep_fault *fault)
{
    order.task.payload = text;
    order.task.size = strlen(text);
    job_outcome outcome = pool_run(desc->workers, &order, answer);
    if (outcome == JOB_ANSWERED || outcome == JOB_NO_WORKER) {
        fault->status = outcome == JOB_NO_WORKER ? 503 : 0;
        fault->error = answer->error;
    } else if (outcome == JOB_LATE) {
        fault->status = 504;
        glisk_error_set(&fault->error, GLISK_ERROR_CANCELLED, NULL,
                        "the deadline of %g s passed, all of it at work, since a point's wait does not count; "
                        "ask for fewer pixels or samples, or raise --timeout",
                        order.seconds);
    } else {
        fault->stopped = true;
    }
    return answer->ok;
}
