/* The HTTP server: routing, the guard, reading bodies within limits, and draining.
 *
 * One thread accepts, and each connection has a thread of its own. A handler can so parse, wait for a worker and encode
 * in plain sequence, while a health check on another connection is answered at once. */
#ifndef GLISK_HTTP_SERVER_H
#define GLISK_HTTP_SERVER_H

#include "http/call.h"
#include "http/guard.h"

typedef struct http_server http_server;

typedef struct {
    int listener; /* a listening socket, which the server takes over */
    http_guard guard;
    const http_route *routes; /* ended by a row with no path */
    void *user;               /* for the handlers */
    uint64_t body_bytes;      /* of one request */
    uint64_t file_bytes;      /* of one request whose route takes a file */
    budget *memory;           /* for bodies and replies */
    size_t connections;
    unsigned client_seconds;
} http_server_desc;

http_server *http_server_start(const http_server_desc *desc, glisk_error *error);

/* From now on each reply closes its connection, so that a proxy keeps none to send on later. */
void http_server_end_keep_alive(http_server *server);

/* From now on ROUTE_WORK gets 503. The rest is still answered, so that probes can see the drain. */
void http_server_drain(http_server *server);

/* Whether a ROUTE_WORK call is still being received, handled or sent. */
bool http_server_working(const http_server *server);

/* Closes every connection, and waits for its handler. */
void http_server_stop(http_server **server);

#endif
