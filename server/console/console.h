/* GET /: the console, one page with its style, script and examples inside. */
#ifndef GLISK_CONSOLE_CONSOLE_H
#define GLISK_CONSOLE_CONSOLE_H

#include "http/call.h"

/* The page and its Content-Security-Policy, which embed.sh writes. */
extern const char CONSOLE_PAGE[], CONSOLE_POLICY[];

void console_serve(void *user, http_call *call, http_reply *reply);

/* A browser cannot send a token when it opens a page. So for a browser the page, which holds no secret and asks for
 * the token, becomes the body of the 401. */
void console_ask_for_token(const http_call *call, http_reply *refusal);

#endif
