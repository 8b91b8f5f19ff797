/* What a route's handler sees of HTTP. A handler runs on its connection's own thread, and may block. */
#ifndef GLISK_HTTP_CALL_H
#define GLISK_HTTP_CALL_H

#include <cJSON.h>
#include <stddef.h>
#include <sys/types.h>

#include "common/budget.h"
#include "glisk/error.h"

enum { HTTP_MAX_REPLY_HEADERS = 3, HTTP_MAX_REQUEST_ID = 128 };

typedef struct {
    struct MHD_Connection *connection;
    int socket;
    const char *path_rest; /* what the route's * stands for */
    void *stream;          /* what an http_stream keeps for this call */
    char *body;            /* from malloc, with a terminator; a handler may take it and leave NULL */
    size_t body_size;
    budget_claim memory; /* covers the body; a handler adds what it needs, and the server gives it all back */
    double received_at;  /* on clock_ms: when the body was complete */
} http_call;

/* A body that is sent as it is made. `read` is called when the client can take more, and may block. It returns how many
 * bytes it wrote, 0 at the end, or -1 to break the connection off. `end` is called once, however the reply ends. */
typedef struct {
    ssize_t (*read)(void *state, char *bytes, size_t most);
    void (*end)(void *state);
    void *state;
} http_source;

typedef struct {
    unsigned status;
    const char *type;
    void *body; /* from malloc; NULL, without a file or a source, says that memory ran out */
    http_source source;
    bool has_file;
    int file;
    size_t size;
    struct {
        const char *name;
        char value[2048];
    } headers[HTTP_MAX_REPLY_HEADERS];
    size_t header_count;
    char request_id[HTTP_MAX_REQUEST_ID + 1];
    char detail[512]; /* of a problem, for the log */
} http_reply;

/* Takes a body piece by piece, so that it is never held in memory. Giving `reply` a status refuses the call. */
typedef struct {
    void (*begin)(void *user, http_call *call, http_reply *reply);
    void (*add)(http_call *call, const char *bytes, size_t size, http_reply *reply);
    void (*end)(http_call *call); /* if `begin` set call->stream: after the handler, a refusal or a hang-up */
} http_stream;

typedef void http_handler(void *user, http_call *call, http_reply *reply);

typedef struct {
    const char *method; /* GET answers HEAD too */
    const char *path;   /* may end with *, for any rest */
    enum {
        ROUTE_OPEN, /* needs no token */
        ROUTE_READ,
        ROUTE_WORK, /* has a body; refused while draining, and a drain waits for it */
    } kind;
    bool takes_file; /* the body may have `asset_bytes`, rather than `body_bytes` */
    http_handler *handle;
    const http_stream *stream; /* NULL to collect the body */
    /* May be NULL. Rewrites the 401 that a call gets in place of the handler's reply. */
    void (*without_token)(const http_call *call, http_reply *refusal);
    bool is_probe; /* machines call it all day, so its usual answers are not logged */
} http_route;

/* NULL when absent. */
const char *http_call_header(const http_call *call, const char *name);
const char *http_call_parameter(const http_call *call, const char *name);

/* These take `body`, `file`, `text` or `json` over. */
void http_reply_bytes(http_reply *reply, const char *type, void *body, size_t size);
void http_reply_file(http_reply *reply, const char *type, int file, size_t size);
void http_reply_text(http_reply *reply, const char *type, char *text);
void http_reply_json(http_reply *reply, cJSON *json);
void http_reply_source(http_reply *reply, const char *type, http_source source);

void http_reply_header(http_reply *reply, const char *name, const char *value);

/* RFC 9457 problem documents: for an error of the renderer, and for one of the service. */
void http_reply_error(http_reply *reply, const glisk_error *error);
void http_reply_problem(http_reply *reply, unsigned status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* For a claim of `bytes` that was not granted. */
void http_reply_no_memory(http_reply *reply, const budget_claim *claim, claim_outcome outcome, uint64_t bytes);

/* The document alone. A `status` of 0 follows from the error's code. */
cJSON *http_problem(unsigned status, const glisk_error *error);

/* After a problem with 429 or 503, which otherwise asks for 1 second. */
void http_reply_retry_after(http_reply *reply, unsigned seconds);

#endif
