/* What a route's handler sees of HTTP. A handler runs on its connection's own thread, and may block. */
#ifndef GLISK_HTTP_CALL_H
#define GLISK_HTTP_CALL_H

#include <cJSON.h>
#include <stddef.h>

#include "glisk/error.h"

enum { HTTP_MAX_REPLY_HEADERS = 3 };

typedef struct {
    struct MHD_Connection *connection;
    int socket;
    char *body; /* from malloc, with a terminator; a handler may take it and leave NULL */
    size_t body_size;
    double received_at; /* on clock_ms: when the body was complete */
} http_call;

typedef struct {
    unsigned status;
    const char *type;
    void *body; /* from malloc; NULL says that memory ran out */
    size_t size;
    struct {
        const char *name;
        char value[2048];
    } headers[HTTP_MAX_REPLY_HEADERS];
    size_t header_count;
} http_reply;

typedef struct {
    const char *method; /* GET answers HEAD too */
    const char *path;
    enum {
        ROUTE_OPEN, /* needs no token */
        ROUTE_READ,
        ROUTE_WORK, /* has a body; refused while draining, and a drain waits for it */
    } kind;
    void (*handle)(void *user, http_call *call, http_reply *reply);
} http_route;

/* NULL when absent. */
const char *http_call_header(const http_call *call, const char *name);

/* These take `body`, `text` or `json` over. */
void http_reply_bytes(http_reply *reply, const char *type, void *body, size_t size);
void http_reply_text(http_reply *reply, const char *type, char *text);
void http_reply_json(http_reply *reply, cJSON *json);

void http_reply_header(http_reply *reply, const char *name, const char *value);

/* RFC 9457 problem documents: for an error of the renderer, and for one of the service. */
void http_reply_error(http_reply *reply, const glisk_error *error);
void http_reply_problem(http_reply *reply, unsigned status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

#endif
