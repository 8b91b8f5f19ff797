/* What is noted of each request: its id, its line in the log, and its count in the metrics. */
#ifndef GLISK_HTTP_RECORD_H
#define GLISK_HTTP_RECORD_H

#include "http/call.h"

typedef struct {
    double began; /* on clock_ms */
    char method[16], path[256], client[64];
    bool named_by_client;
} http_record;

/* Gives `reply` its request id. */
void record_begin(http_record *record, const http_call *call, const char *method, const char *path, http_reply *reply);

/* `route` may be NULL. `delivered` says that the whole reply was sent. */
void record_end(const http_record *record, const http_route *route, const http_call *call, const http_reply *reply,
                bool delivered);

#endif
