/* Calls to the daemon that --server names. The token goes to that URL alone: redirects are not followed. */
#ifndef GLISK_CLI_CLIENT_H
#define GLISK_CLI_CLIENT_H

#include "cli/options.h"

typedef struct client client;

typedef struct {
    const char *path;                 /* such as "/v1/bake" */
    const char *parameter, *argument; /* one query parameter, unless `argument` is NULL */
    const void *body;                 /* NULL for a GET */
    size_t size;
} client_call;

client *client_open(const options *given, glisk_error *error);
void client_close(client **server);

/* The body of a 200 answer, with a terminator, for the caller to free. A problem document becomes `error`. */
char *client_send(client *server, const client_call *call, size_t *size, glisk_error *error);

#endif
