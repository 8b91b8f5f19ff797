#include "cli/client.h"

#include <cJSON.h>
#include <curl/curl.h>
#include <stdlib.h>
#include <string.h>

#include "cli/token.h"
#include "glisk/renderer.h"

enum { CONNECT_SECONDS = 30 };

struct client {
    CURL *curl;
    struct curl_slist *headers;
    const char *url;
    char *token; /* NULL for none */
    char problem[CURL_ERROR_SIZE];
};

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

static void configure(client *server)
{
    CURL *curl = server->curl;
    curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https");
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, server->headers);
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "glisk/" GLISK_VERSION);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_SECONDS);
    curl_easy_setopt(curl, CURLOPT_TCP_KEEPALIVE, 1L); /* a render may be silent for as long as the daemon allows */
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, server->problem);
    if (server->token) {
        curl_easy_setopt(curl, CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
        curl_easy_setopt(curl, CURLOPT_XOAUTH2_BEARER, server->token);
    }
}

static bool prepare(client *server, const options *given, glisk_error *error)
{
    curl_global_init(CURL_GLOBAL_DEFAULT);
    server->url = given->server;
    server->curl = curl_easy_init();
    server->headers = curl_slist_append(NULL, "Accept: application/json, */*");
    if (!server->curl || !server->headers ||
        !curl_slist_append(server->headers, "Content-Type: application/octet-stream"))
        return glisk_error_set(error, GLISK_ERROR_MEMORY, NULL, "out of memory");
    server->token = given->token_file ? token_load(given->token_file, error) : NULL;
    configure(server);
    return (server->token || !given->token_file) && check_url(server, error);
}

client *client_open(const options *given, glisk_error *error)
{
    client *server = calloc(1, sizeof *server);
    if (!server)
        glisk_error_set(error, GLISK_ERROR_MEMORY, NULL, "out of memory");
    else if (!prepare(server, given, error))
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
        detail = "it needs a token; give --token-file";
    if (*detail && (status == 400 || status == 413 || status == 422))
        glisk_error_set(error, GLISK_ERROR_INVALID, pointer, "%s", detail);
    else
        glisk_error_set(error, GLISK_ERROR_IO, pointer, "%s answered %ld: %s", server->url, status,
                        *detail ? detail : "that is not how a glisk daemon answers");
    read_missing(server, cJSON_GetObjectItemCaseSensitive(problem, "missing"), error);
    cJSON_Delete(problem);
}

char *client_send(client *server, const client_call *call, size_t *size, glisk_error *error)
{
    char *body = NULL;
    FILE *sink = aim(server, call) ? open_memstream(&body, size) : NULL;
    if (!sink) {
        glisk_error_set(error, GLISK_ERROR_MEMORY, NULL, "out of memory");
        return NULL;
    }
    curl_easy_setopt(server->curl, CURLOPT_WRITEDATA, sink);
    CURLcode outcome = curl_easy_perform(server->curl);
    if (fclose(sink) != 0)
        outcome = CURLE_OUT_OF_MEMORY;
    long status = 0;
    curl_easy_getinfo(server->curl, CURLINFO_RESPONSE_CODE, &status);
    if (outcome != CURLE_OK)
        glisk_error_set(error, GLISK_ERROR_IO, NULL, "%s: %s", server->url,
                        *server->problem ? server->problem : curl_easy_strerror(outcome));
    else if (status != 200)
        read_problem(server, status, body, error);
    else
        return body;
    free(body);
    return NULL;
}
