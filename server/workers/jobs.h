/* What a worker does for each kind of job. */
#ifndef GLISK_WORKERS_JOBS_H
#define GLISK_WORKERS_JOBS_H

#include "workers/channel.h"

typedef struct {
    message_type kind;
    const worker_setup *setup;
    glisk_renderer *renderer;
    glisk_request_cache *parsed;
    glisk_progress progress;
    const glisk_render_options *options;
    const char *body, *argument;
    size_t size; /* of the body */
} job_input;

/* Sends the answer, or else fills `error`. A daemon that is gone is noticed at the next read. */
bool job_run(const job_input *input, glisk_error *error);

/* It points into `setup`. */
glisk_renderer_desc job_renderer_desc(const worker_setup *setup);

#endif
