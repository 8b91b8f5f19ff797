/* Who may call: the bearer token or, on loopback without one, the Host and Origin rules. */
#ifndef GLISK_HTTP_GUARD_H
#define GLISK_HTTP_GUARD_H

#include "base/hash.h"
#include "http/call.h"

typedef struct {
    bool has_token;
    digest token;           /* only its hash is kept */
    const char *local_name; /* the loopback name or address that the daemon listens on; NULL beyond loopback */
} http_guard;

/* Fills `refusal` and returns false if the call may not go on. */
bool guard_admits(const http_guard *guard, const http_call *call, bool needs_token, http_reply *refusal);

#endif
