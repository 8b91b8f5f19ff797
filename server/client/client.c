#include "client/client.h"

#include <cJSON.h>
#include <curl/curl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/error.h"
#include "common/log.h"
#include "glisk/renderer.h"
#include "options/token.h"

enum { CONNECT_SECONDS = 30, RETRY_SECONDS = 600, NAPS_A_SECOND = 10 };

struct client {
    CURL *curl;
    struct curl_slist *headers;
    const char *url;
    char *token; /* NULL for none */
    line_reader watcher;
    char problem[CURL_ERROR_SIZE];
};

/* One call and its answer. */
typedef struct {
    client *server;
    const client_call *call;
    bool head;
    long status;
    char *body; /* with a terminator */
    size_t size, capacity;
    bool ended; /* by this side, for the reason in `error` */
    glisk_error *error;
} exchange;

static bool has_part(CURLU *url, CURLUPart part)
{
    char *text = NULL;
    bool has = curl_url_get(url, part, &text, 0) == CURLUE_OK;
    curl_free(text);
    return has;
}

/* The URL is not quoted, since a wrong one may hold a password. */
static bool check_url(client *server, glisk_error *error)
{
    CURLU *url = curl_url();
    char *host = NULL;
    bool plain = url && curl_url_set(url, CURLUPART_URL, server->url, CURLU_GUESS_SCHEME) == CURLUE_OK &&
                 curl_url_get(url, CURLUPART_HOST, &host, 0) == CURLUE_OK && !has_part(url, CURLUPART_USER) &&
                 !has_part(url, CURLUPART_QUERY) && !has_part(url, CURLUPART_FRAGMENT);
    /* A proxy from the environment would answer for another machine. */
    if (plain && (strcasecmp(host, "localhost") == 0 || strcmp(host, "[::1]") == 0 || strncmp(host, "127.", 4) == 0))
        curl_easy_setopt(server->curl, CURLOPT_PROXY, "");
    curl_free(host);
    curl_url_cleanup(url);
    return plain || glisk_error_set(error, GLISK_ERROR_IO, NULL,
                                    "--server takes a URL such as http://localhost:8080, with no user name or query");
}

static bool append(exchange *talk, const char *bytes, size_t size)
{
    if (talk->size + size >= talk->capacity) {
        char *grown = realloc(talk->body, 2 * (talk->size + size) + 1);
        if (!grown)
            return fail_memory(talk->error);
        talk->body = grown;
        talk->capacity = 2 * (talk->size + size) + 1;
    }
    memcpy(talk->body + talk->size, bytes, size);
    talk->size += size;
    talk->body[talk->size] = '\0';
    return true;
}

static size_t receive(char *bytes, size_t one, size_t size, void *context)
{
    (void)one;
    exchange *talk = context;
    curl_easy_getinfo(talk->server->curl, CURLINFO_RESPONSE_CODE, &talk->status);
    const line_reader *lines = talk->status == 200 ? talk->call->lines : NULL;
    const char *rest = bytes, *end = bytes + size, *newline;
    while (lines && !talk->ended && (newline = memchr(rest, '\n', (size_t)(end - rest)))) {
        talk->ended =
            !append(talk, rest, (size_t)(newline - rest)) || !lines->take(lines->user, talk->body, talk->error);
        talk->size = 0;
        rest = newline + 1;
    }
    talk->ended = talk->ended || !append(talk, rest, (size_t)(end - rest));
    return talk->ended ? 0 : size;
}

static bool still_wanted(exchange *talk)
{
    const line_reader *watcher = &talk->server->watcher;
    talk->ended = talk->ended || (watcher->take && !watcher->take(watcher->user, NULL, talk->error));
    return !talk->ended;
}

static int on_progress(void *context, curl_off_t expected, curl_off_t received, curl_off_t to_send, curl_off_t sent)
{
    (void)expected, (void)received, (void)to_send, (void)sent;
    return !still_wanted(context);
}

static void configure(client *server)
{
    CURL *curl = server->curl;
    curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https");
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, server->headers);
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "glisk/" GLISK_VERSION);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_SECONDS);
    curl_easy_setopt(curl, CURLOPT_TCP_KEEPALIVE, 1L); /* a render may be silent for as long as the daemon allows */
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, server->problem);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, receive);
    curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, on_progress);
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
    if (server->token) {
        curl_easy_setopt(curl, CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
        curl_easy_setopt(curl, CURLOPT_XOAUTH2_BEARER, server->token);
    }
}

glisk_bundle_desc client_bundle_desc(const options *given, const char *folder)
{
    return (glisk_bundle_desc){folder, given->upload_folders.items, given->upload_folders.count,
                               .any_folder = !given->server, .limits = given->limits};
}

client *client_open(const options *given, glisk_error *error)
{
    client *server = allocated(calloc(1, sizeof *server), error);
    if (!server)
        return NULL;
    curl_global_init(CURL_GLOBAL_DEFAULT);
    server->url = given->server;
    server->curl = curl_easy_init();
    server->headers = curl_slist_append(NULL, "Accept: application/json, */*");
    bool made =
        server->curl && server->headers && curl_slist_append(server->headers, "Content-Type: application/octet-stream");
    bool ok = made ? !token_is_given(given) || (server->token = token_load(given, error)) : fail_memory(error);
    if (ok && check_url(server, error))
        configure(server);
    else
        client_close(&server);
    return server;
}

void client_close(client **server)
{
    if (!*server)
        return;
    curl_easy_cleanup((*server)->curl);
    curl_slist_free_all((*server)->headers);
    curl_global_cleanup();
    token_destroy(&(*server)->token);
    free(*server);
    *server = NULL;
}

void client_watch(client *server, line_reader watcher)
{
    server->watcher = watcher;
}

static bool aim(client *server, const client_call *call)
{
    int base = (int)strlen(server->url);
    while (server->url[base - 1] == '/')
        base--;
    char *url = NULL, *argument = curl_easy_escape(server->curl, call->argument ? call->argument : "", 0);
    bool ok = argument && asprintf(&url, call->argument ? "%.*s%s?%s=%s" : "%.*s%s", base, server->url, call->path,
                                   call->parameter, argument) >= 0;
    curl_free(argument);
    if (!ok)
        return false;
    ok = curl_easy_setopt(server->curl, CURLOPT_URL, url) == CURLE_OK;
    free(url);
    curl_easy_setopt(server->curl, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)call->size);
    curl_easy_setopt(server->curl, CURLOPT_POSTFIELDS, call->body);
    curl_easy_setopt(server->curl, call->body ? CURLOPT_POST : CURLOPT_HTTPGET, 1L);
    return ok;
}

/* Whatever answers may quote the request's headers. */
static const char *without_token(const client *server, const cJSON *string)
{
    char *text = cJSON_GetStringValue(string);
    for (char *found = text; found && server->token && (found = strstr(found, server->token));)
        found = (char *)memset(found, '*', strlen(server->token)) + strlen(server->token);
    return text ? text : "";
}

static void read_missing(const client *server, const cJSON *list, glisk_error *error)
{
    size_t used = 0;
    for (const cJSON *item = list ? list->child : NULL; item; item = item->next) {
        const char *name = without_token(server, item);
        if (used + strlen(name) + 1 < sizeof error->missing)
            used += (size_t)snprintf(error->missing + used, sizeof error->missing - used, "%s\n", name);
        error->code = GLISK_ERROR_MISSING;
    }
}

static void read_problem(const client *server, long status, const char *body, glisk_error *error)
{
    cJSON *problem = cJSON_Parse(body);
    const char *detail = without_token(server, cJSON_GetObjectItemCaseSensitive(problem, "detail"));
    const char *pointer = without_token(server, cJSON_GetObjectItemCaseSensitive(problem, "pointer"));
    if (status / 100 == 3)
        detail = "a redirect, which is not followed; give --server the daemon's own URL";
    else if (status == 401 && !server->token)
        detail = "it needs a token; give --token-file or set GLISK_TOKEN";
    if (*detail && (status == 400 || status == 413 || status == 422))
        glisk_error_set(error, GLISK_ERROR_INVALID, pointer, "%s", detail);
    else
        glisk_error_set(error, GLISK_ERROR_IO, pointer, "%s answered %ld: %s", server->url, status,
                        *detail ? detail : "that is not how a glisk daemon answers");
    read_missing(server, cJSON_GetObjectItemCaseSensitive(problem, "missing"), error);
    cJSON_Delete(problem);
}

static bool perform(exchange *talk)
{
    client *server = talk->server;
    talk->size = 0;
    if (!aim(server, talk->call) || !append(talk, "", 0))
        return fail_memory(talk->error);
    curl_easy_setopt(server->curl, CURLOPT_NOBODY, (long)talk->head);
    curl_easy_setopt(server->curl, CURLOPT_WRITEDATA, talk);
    curl_easy_setopt(server->curl, CURLOPT_XFERINFODATA, talk);
    CURLcode outcome = curl_easy_perform(server->curl);
    curl_easy_getinfo(server->curl, CURLINFO_RESPONSE_CODE, &talk->status);
    if (outcome != CURLE_OK && !talk->ended)
        glisk_error_set(talk->error, GLISK_ERROR_IO, NULL, "%s: %s", server->url,
                        *server->problem ? server->problem : curl_easy_strerror(outcome));
    return outcome == CURLE_OK;
}

/* In seconds, and at least 1; 0 if the answer does not ask for another try. */
static curl_off_t pause_asked_for(const exchange *talk)
{
    struct curl_header *header;
    if ((talk->status != 429 && talk->status != 503) ||
        curl_easy_header(talk->server->curl, "Retry-After", 0, CURLH_HEADER, -1, &header) != CURLHE_OK)
        return 0;
    curl_off_t seconds = 0;
    curl_easy_getinfo(talk->server->curl, CURLINFO_RETRY_AFTER, &seconds);
    return seconds > 1 ? seconds : 1;
}

static bool perform_with_retries(exchange *talk)
{
    for (curl_off_t waited = 0; perform(talk);) {
        curl_off_t seconds = pause_asked_for(talk);
        if (seconds == 0 || seconds > RETRY_SECONDS - waited)
            return true;
        if (waited == 0)
            log_line("%s is %s; trying again for up to %d minutes", talk->server->url,
                     talk->status == 429 ? "busy" : "not ready", RETRY_SECONDS / 60);
        waited += seconds;
        for (curl_off_t naps = seconds * NAPS_A_SECOND; naps > 0; naps--) {
            if (!still_wanted(talk))
                return false;
            usleep(1000000 / NAPS_A_SECOND);
        }
    }
    return false;
}

char *client_send(client *server, const client_call *call, size_t *size, glisk_error *error)
{
    exchange talk = {.server = server, .call = call, .error = error};
    bool answered = perform_with_retries(&talk);
    *size = talk.size;
    if (answered && talk.status == 200)
        return talk.body;
    if (answered)
        read_problem(server, talk.status, talk.body, error);
    free(talk.body);
    return NULL;
}

bool client_has(client *server, const char *path, bool *there, glisk_error *error)
{
    exchange talk = {.server = server, .call = &(client_call){.path = path}, .head = true, .error = error};
    bool answered = perform_with_retries(&talk);
    *there = talk.status == 200;
    bool understood = *there || talk.status == 404;
    if (answered && !understood)
        read_problem(server, talk.status, talk.status == 401 ? "{\"detail\": \"the token is wrong\"}" : "", error);
    free(talk.body);
    return answered && understood;
}
