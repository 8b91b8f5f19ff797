#include "http/call.h"

#include <assert.h>
#include <microhttpd.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"

const char *http_call_header(const http_call *call, const char *name)
{
    return MHD_lookup_connection_value(call->connection, MHD_HEADER_KIND, name);
}

const char *http_call_parameter(const http_call *call, const char *name)
{
    return MHD_lookup_connection_value(call->connection, MHD_GET_ARGUMENT_KIND, name);
}

void http_reply_bytes(http_reply *reply, const char *type, void *body, size_t size)
{
    reply->status = MHD_HTTP_OK;
    reply->type = type;
    reply->body = body;
    reply->size = size;
}

void http_reply_file(http_reply *reply, const char *type, int file, size_t size)
{
    http_reply_bytes(reply, type, NULL, size);
    reply->has_file = true;
    reply->file = file;
}

void http_reply_text(http_reply *reply, const char *type, char *text)
{
    size_t size = text ? strlen(text) : 0;
    /* The terminator is not sent, so its place can end the line for whoever reads this in a terminal. */
    if (size > 0 && text[size - 1] != '\n')
        text[size++] = '\n';
    http_reply_bytes(reply, type, text, size);
}

void http_reply_json(http_reply *reply, cJSON *json)
{
    http_reply_text(reply, "application/json", cJSON_PrintUnformatted(json));
    cJSON_Delete(json);
}

void http_reply_source(http_reply *reply, const char *type, http_source source)
{
    http_reply_bytes(reply, type, NULL, 0);
    reply->source = source;
}

void http_reply_header(http_reply *reply, const char *name, const char *value)
{
    assert(reply->header_count < HTTP_MAX_REPLY_HEADERS);
    reply->headers[reply->header_count].name = name;
    snprintf(reply->headers[reply->header_count++].value, sizeof reply->headers->value, "%s", value);
}

void http_reply_retry_after(http_reply *reply, unsigned seconds)
{
    for (size_t i = 0; i < reply->header_count; i++)
        if (strcmp(reply->headers[i].name, "Retry-After") == 0)
            snprintf(reply->headers[i].value, sizeof reply->headers->value, "%u", seconds);
}

static void add_missing(cJSON *problem, const glisk_error *error)
{
    cJSON *list = cJSON_AddArrayToObject(problem, "missing");
    char names[sizeof error->missing];
    memcpy(names, error->missing, sizeof names);
    char *rest;
    for (char *name = strtok_r(names, "\n", &rest); list && name; name = strtok_r(NULL, "\n", &rest))
        cJSON_AddItemToArray(list, cJSON_CreateString(name));
}

static unsigned status_of(glisk_error_code code)
{
    static const unsigned STATUS[] = {
        [GLISK_ERROR_SYNTAX] = 400,  [GLISK_ERROR_TOO_LARGE] = 413, [GLISK_ERROR_INVALID] = 422,
        [GLISK_ERROR_MISSING] = 422, [GLISK_ERROR_BUSY] = 429,      [GLISK_ERROR_FULL] = 507};
    return code < sizeof STATUS / sizeof *STATUS && STATUS[code] ? STATUS[code] : 500;
}

cJSON *http_problem(unsigned status, const glisk_error *error)
{
    status = status ? status : status_of(error->code);
    cJSON *problem = cJSON_CreateObject();
    cJSON_AddStringToObject(problem, "type", "about:blank");
    cJSON_AddStringToObject(problem, "title", MHD_get_reason_phrase_for(status));
    cJSON_AddNumberToObject(problem, "status", status);
    cJSON_AddStringToObject(problem, "detail", error->detail);
    cJSON_AddStringToObject(problem, "pointer", error->pointer);
    if (error->code == GLISK_ERROR_MISSING)
        add_missing(problem, error);
    return problem;
}

static void reply_with_problem(http_reply *reply, unsigned status, const glisk_error *error)
{
    cJSON *problem = http_problem(status, error);
    cJSON_AddStringToObject(problem, "request_id", reply->request_id);
    text_copy(reply->detail, sizeof reply->detail, error->detail);
    http_reply_json(reply, problem);
    reply->status = status;
    reply->type = "application/problem+json";
    if (status == MHD_HTTP_TOO_MANY_REQUESTS || status == MHD_HTTP_SERVICE_UNAVAILABLE)
        http_reply_header(reply, "Retry-After", "1");
}

void http_reply_error(http_reply *reply, const glisk_error *error)
{
    reply_with_problem(reply, status_of(error->code), error);
}

void http_reply_problem(http_reply *reply, unsigned status, const char *format, ...)
{
    glisk_error error = {0};
    char detail[sizeof error.detail];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(detail, sizeof detail, format, arguments);
    va_end(arguments);
    /* A path or header that is quoted may be any bytes; this makes them valid UTF-8. */
    glisk_error_set(&error, GLISK_ERROR_INVALID, NULL, "%s", detail);
    reply_with_problem(reply, status, &error);
}

void http_reply_no_memory(http_reply *reply, const budget_claim *claim, claim_outcome outcome, uint64_t bytes)
{
    glisk_error error;
    unsigned status = budget_explain(claim->from, outcome, bytes, &error);
    reply_with_problem(reply, status, &error);
}
