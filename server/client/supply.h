/* Gives a daemon the files of a bundle that it lacks. */
#ifndef GLISK_CLIENT_SUPPLY_H
#define GLISK_CLIENT_SUPPLY_H

#include "base/digest_map.h"
#include "client/client.h"

typedef struct {
    client *server;
    glisk_bundle *bundle;
    digest_map uploads; /* how often each id was sent */
} supplier;

/* As client_send, but uploads what the answer lists as missing and asks again. In an error, ids become paths. */
char *supply_send(supplier *remote, const client_call *call, size_t *size, glisk_error *error);

/* Asks the daemon about each of the bundle's ids, and uploads those that it lacks. */
bool supply_everything(supplier *remote, glisk_error *error);

/* A copy of `text` with the bundle's ids turned back into paths; NULL when out of memory. */
char *supply_restore_paths(const glisk_bundle *bundle, const char *text, bool as_json, size_t *size);

void supply_warn_of_absent(const glisk_bundle *bundle);

/* Closes the client. The bundle remains the caller's. */
void supply_end(supplier *remote);

#endif
