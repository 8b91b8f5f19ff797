/* The HTTP server: routing, the guard, reading bodies within limits, and draining.
 *
 * One thread accepts, and each connection has a thread of its own. A handler can so parse, wait for a worker and encode
 * in plain sequence, while a health check on another connection is answered at once. */
#ifndef GLISK_HTTP_SERVER_H
#define GLISK_HTTP_SERVER_H

#include <stdatomic.h>

#include "http/clients.h"
#include "http/guard.h"

typedef struct {
    int listener; /* a listening socket, which the server takes over */
    http_guard guard;
    const http_route *routes; /* ended by a row with no path */
    void *user;               /* for the handlers */
    const glisk_limits *limits;
    budget *memory; /* for bodies and replies */

    atomic_bool stopping;  /* each reply closes its connection, so that a proxy keeps none to send on later */
    atomic_bool draining;  /* ROUTE_WORK gets 503. The rest is still answered, so that probes can see the drain */
    atomic_size_t working; /* the ROUTE_WORK calls that are being received, handled or sent */
    struct MHD_Daemon *daemon;
    client_list clients;
} http_server;

/* `server` has its first six members set, and stays where it is. Its owner sets `stopping` and `draining`. */
bool http_server_start(http_server *server, glisk_error *error);

/* Closes every connection, and waits for its handler. */
void http_server_stop(http_server *server);

#endif
