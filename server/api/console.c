/* GET /: the console, one page with its style, script and examples inside. */
#include <stdlib.h>
#include <string.h>

#include "api/api.h"

/* The page and its Content-Security-Policy, which console/embed.sh writes. */
extern const char CONSOLE_PAGE[], CONSOLE_POLICY[];

void api_console(void *user, http_call *call, http_reply *reply)
{
    (void)user, (void)call;
    http_reply_text(reply, "text/html; charset=utf-8", strdup(CONSOLE_PAGE));
    http_reply_header(reply, "Content-Security-Policy", CONSOLE_POLICY);
    http_reply_header(reply, "Cache-Control", "no-cache");
}

/* A browser cannot send a token when it opens a page. So for a browser the page, which holds no secret and asks for
 * the token, becomes the body of the 401. */
void api_ask_for_token(const http_call *call, http_reply *refusal)
{
    const char *accept = http_call_header(call, "Accept");
    if (!accept || !strcasestr(accept, "text/html"))
        return;
    free(refusal->body);
    api_console(NULL, NULL, refusal);
    refusal->status = 401;
}
