#include "http/guard.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <nettle/memops.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    char host[256];
    long port;
} authority;

static void trim(const char **text, size_t *size)
{
    for (; *size > 0 && isspace((unsigned char)**text); --*size)
        ++*text;
    while (*size > 0 && isspace((unsigned char)(*text)[*size - 1]))
        --*size;
}

/* Comparing hashes, in constant time, gives away neither the token's bytes nor its length. */
static bool token_matches(const http_guard *guard, const char *authorization)
{
    static const char SCHEME[] = "Bearer ";
    if (!authorization || strncasecmp(authorization, SCHEME, strlen(SCHEME)) != 0)
        return false;
    const char *token = authorization + strlen(SCHEME);
    size_t size = strlen(token);
    trim(&token, &size);
    digest given = digest_of(token, size);
    return memeql_sec(given.bytes, guard->token.bytes, sizeof given.bytes);
}

/* Reads "host", "host:port" or "[address]:port", and nothing more. */
static bool authority_parse(const char *text, authority *parsed)
{
    bool bracketed = *text == '[';
    text += bracketed;
    size_t size = strcspn(text, bracketed ? "]" : ":");
    if (size >= sizeof parsed->host || (bracketed && text[size] != ']'))
        return false;
    snprintf(parsed->host, sizeof parsed->host, "%.*s", (int)size, text);
    const char *port = text + size + bracketed;
    parsed->port = *port ? strtol(port + 1, NULL, 10) : 80;
    return !*port || (*port == ':' && strspn(port + 1, "0123456789") == strlen(port + 1));
}

static bool names_this_machine(const http_guard *guard, const char *text, authority *parsed)
{
    struct in_addr v4;
    struct in6_addr v6;
    if (!authority_parse(text, parsed))
        return false;
    if (inet_pton(AF_INET, parsed->host, &v4) == 1)
        return ntohl(v4.s_addr) >> 24 == IN_LOOPBACKNET;
    if (inet_pton(AF_INET6, parsed->host, &v6) == 1)
        return IN6_IS_ADDR_LOOPBACK(&v6);
    return strcasecmp(parsed->host, "localhost") == 0 || strcasecmp(parsed->host, guard->local_name) == 0;
}

/* Host stops a page whose name was pointed at 127.0.0.1; its port is free, since a tunnel may change it. Origin stops a
 * page that posts from anywhere else, another local port included. */
static bool comes_from_here(const http_guard *guard, const http_call *call, http_reply *refusal)
{
    static const char SCHEME[] = "http://";
    const char *host = http_call_header(call, "Host");
    const char *origin = http_call_header(call, "Origin");
    authority asked = {.port = -1}, page;
    if (host && !names_this_machine(guard, host, &asked)) {
        http_reply_problem(refusal, 403, "Host \"%.200s\" is foreign: use localhost, or give the daemon a token", host);
        return false;
    }
    if (origin && (strncasecmp(origin, SCHEME, strlen(SCHEME)) != 0 ||
                   !names_this_machine(guard, origin + strlen(SCHEME), &page) || page.port != asked.port)) {
        http_reply_problem(refusal, 403, "Origin \"%.200s\" is foreign: other sites' pages need a token", origin);
        return false;
    }
    return true;
}

bool guard_admits(const http_guard *guard, const http_call *call, bool needs_token, http_reply *refusal)
{
    if (!guard->has_token)
        return !guard->local_name || comes_from_here(guard, call, refusal);
    const char *authorization = http_call_header(call, "Authorization");
    if (!needs_token || token_matches(guard, authorization))
        return true;
    http_reply_problem(refusal, 401, "%s: send the header \"Authorization: Bearer TOKEN\"",
                       authorization ? "the token is wrong" : "this daemon needs a token");
    http_reply_header(refusal, "WWW-Authenticate", "Bearer");
    return false;
}
