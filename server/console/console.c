#include "console/console.h"

#include <stdlib.h>
#include <string.h>

static void reply_with_page(http_reply *reply)
{
    http_reply_text(reply, "text/html; charset=utf-8", strdup(CONSOLE_PAGE));
    http_reply_header(reply, "Content-Security-Policy", CONSOLE_POLICY);
    http_reply_header(reply, "Cache-Control", "no-cache");
}

void console_serve(void *user, http_call *call, http_reply *reply)
{
    (void)user, (void)call;
    reply_with_page(reply);
}

void console_ask_for_token(const http_call *call, http_reply *refusal)
{
    const char *accept = http_call_header(call, "Accept");
    if (!accept || !strcasestr(accept, "text/html"))
        return;
    free(refusal->body);
    reply_with_page(refusal);
    refusal->status = 401;
}
