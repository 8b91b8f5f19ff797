/* Calls to the daemon that --server names. The token goes to that URL alone: redirects are not followed. */
#ifndef GLISK_CLIENT_CLIENT_H
#define GLISK_CLIENT_CLIENT_H

#include "glisk/bundle.h"
#include "options/options.h"

typedef struct client client;

/* Takes an answer a line at a time, as it arrives. When `take` returns false, having filled the error, the call
 * ends. */
typedef struct {
    bool (*take)(void *user, const char *line, glisk_error *error);
    void *user;
} line_reader;

typedef struct {
    const char *path;                 /* such as "/v1/bake" */
    const char *parameter, *argument; /* one query parameter, unless `argument` is NULL */
    const void *body;                 /* NULL for a GET */
    size_t size;
    const line_reader *lines; /* may be NULL; what it takes is left out of the body that is returned */
} client_call;

/* Which files may be uploaded, for paths that start in `folder`. */
glisk_bundle_desc client_bundle_desc(const options *given, const char *folder);

client *client_open(const options *given, glisk_error *error);
void client_close(client **server);

/* From now on `watcher` is given NULL for a line at least once a second, during every call and between its tries. */
void client_watch(client *server, line_reader watcher);

/* The body of a 200 answer, with a terminator, for the caller to free. A problem document becomes `error`. While
 * the daemon answers 429 or 503 with Retry-After, the call is repeated. */
char *client_send(client *server, const client_call *call, size_t *size, glisk_error *error);

/* Asks with HEAD. */
bool client_has(client *server, const char *path, bool *there, glisk_error *error);

#endif
