/* The listening socket. Finding the address is a step of its own, so that it can be judged before anything listens. */
#ifndef GLISK_HTTP_LISTENER_H
#define GLISK_HTTP_LISTENER_H

#include <netinet/in.h>
#include <stddef.h>

#include "glisk/error.h"

typedef union {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
} socket_address;

bool address_resolve(const char *host, int port, socket_address *address, glisk_error *error);
bool address_is_loopback(const socket_address *address);

/* Turns "every interface" into loopback, which a client can reach. */
void address_make_reachable(socket_address *address);

/* Writes "http://HOST:PORT". */
void address_url(const socket_address *address, char *url, size_t size);

/* Returns the socket, or -1. A port of 0 in `address` becomes the one that the system picked. */
int listener_open(socket_address *address, glisk_error *error);

#endif
