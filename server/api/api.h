/* The calls of the service. A new one is a row in routes.c and its handler. */
#ifndef GLISK_API_API_H
#define GLISK_API_API_H

#include <semaphore.h>

#include "glisk/request.h"
#include "http/server.h"
#include "options/options.h"
#include "workers/pool.h"

/* The `user` of every handler. */
typedef struct {
    const options *given;
    glisk_limits limits; /* those given, with no more connections than there are descriptors for */
    http_server server;  /* readiness fails once it is `stopping`, and no work is begun once it is `draining` */
    pool *workers;
    atomic_size_t sweeps; /* under way */
    sem_t parsers;        /* a parsed body takes many times its size, so only a few are parsed at once */
    glisk_request_cache *parsed;
} api;

extern const http_route API_ROUTES[];
extern const http_stream API_UPLOAD_STREAM;

http_handler api_render, api_sweep, api_bake, api_inspect, api_materials, api_upload, api_download;
http_handler api_info, api_schema, api_openapi, api_health, api_readiness, api_metrics, api_console;
void api_ask_for_token(const http_call *call, http_reply *refusal);

bool api_is_ready(const api *service);

/* Answers 503 and returns true until a worker has been ready. Later, work waits for a worker that is being replaced. */
bool api_refuse_if_starting(const api *service, http_reply *reply);

#endif
