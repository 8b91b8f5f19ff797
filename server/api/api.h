/* The calls of the service. A new one is a row in routes.c and its handler. */
#ifndef GLISK_API_API_H
#define GLISK_API_API_H

#include <semaphore.h>

#include "http/call.h"
#include "workers/pool.h"

/* The `user` of every handler. */
typedef struct {
    pool *workers;
    const char *library, *data_dir; /* may be NULL */
    glisk_limits limits;
    size_t queue;
    double timeout_seconds, reference_seconds, drain_delay_seconds;
    atomic_size_t sweeps; /* under way */
    atomic_bool stopping; /* readiness fails */
    atomic_bool draining; /* and no work is begun */
    sem_t parsers;        /* a parsed body takes many times its size, so only a few are parsed at once */
} api;

extern const http_route API_ROUTES[];
extern const http_stream API_UPLOAD_STREAM;

void api_render(void *user, http_call *call, http_reply *reply);
void api_sweep(void *user, http_call *call, http_reply *reply);
void api_bake(void *user, http_call *call, http_reply *reply);
void api_inspect(void *user, http_call *call, http_reply *reply);
void api_materials(void *user, http_call *call, http_reply *reply);
void api_upload(void *user, http_call *call, http_reply *reply);
void api_download(void *user, http_call *call, http_reply *reply);
void api_info(void *user, http_call *call, http_reply *reply);
void api_schema(void *user, http_call *call, http_reply *reply);
void api_openapi(void *user, http_call *call, http_reply *reply);
void api_health(void *user, http_call *call, http_reply *reply);
void api_readiness(void *user, http_call *call, http_reply *reply);
void api_metrics(void *user, http_call *call, http_reply *reply);

bool api_is_ready(const api *service);

/* Answers 503 and returns true until a worker has been ready. Later, work waits for a worker that is being replaced. */
bool api_refuse_if_starting(const api *service, http_reply *reply);

#endif
