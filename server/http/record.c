#include "http/record.h"

#include <errno.h>
#include <math.h>
#include <netdb.h>
#include <nettle/base16.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <time.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"
#include "common/log.h"
#include "common/metrics.h"

enum { STATUS_UNANSWERED = 499 }; /* as proxies log a client that left before any reply */

/* Wide enough for UUIDs, base64 and the trace ids of load balancers, and harmless in a header or a log. */
static bool is_sane_id(const char *id)
{
    size_t size = strspn(id, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_.:=+/@");
    return size > 0 && size <= HTTP_MAX_REQUEST_ID && !id[size];
}

static void make_id(char *id)
{
    /* A read this short is never cut off, and fails only on kernels that glisk cannot run on. */
    uint8_t bytes[16] = {0};
    TEMP_FAILURE_RETRY(getrandom(bytes, sizeof bytes, 0));
    base16_encode_update(id, sizeof bytes, bytes);
    id[BASE16_ENCODE_LENGTH(sizeof bytes)] = '\0';
}

void record_begin(http_record *record, const http_call *call, const char *method, const char *path, http_reply *reply)
{
    const char *id = http_call_header(call, "X-Request-Id");
    *record = (http_record){.began = clock_ms(), .named_by_client = id && is_sane_id(id)};
    if (record->named_by_client)
        text_copy(reply->request_id, sizeof reply->request_id, id);
    else
        make_id(reply->request_id);
    text_copy(record->method, sizeof record->method, method);
    text_copy(record->path, sizeof record->path, path);
    struct sockaddr_storage peer;
    socklen_t size = sizeof peer;
    if (getpeername(call->socket, (struct sockaddr *)&peer, &size) == 0)
        getnameinfo((struct sockaddr *)&peer, size, record->client, sizeof record->client, NULL, 0, NI_NUMERICHOST);
}

static void add_time(cJSON *line)
{
    struct timespec now;
    struct tm parts;
    char text[64];
    clock_gettime(CLOCK_REALTIME, &now);
    size_t size = strftime(text, sizeof text, "%FT%T", gmtime_r(&now.tv_sec, &parts));
    snprintf(text + size, sizeof text - size, ".%03ldZ", now.tv_nsec / 1000000);
    cJSON_AddStringToObject(line, "time", text);
}

/* Neither the query nor any header but the id is logged, since that is where clients put secrets. */
static cJSON *begin_line(const http_record *record, const http_reply *reply, unsigned status)
{
    cJSON *line = cJSON_CreateObject();
    add_time(line);
    cJSON_AddStringToObject(line, "level", status >= 500 && status != 503 ? "error" : "info");
    cJSON_AddStringToObject(line, "request_id", reply->request_id);
    cJSON_AddStringToObject(line, "client", record->client);
    cJSON_AddStringToObject(line, "method", record->method);
    cJSON_AddStringToObject(line, "path", record->path);
    cJSON_AddNumberToObject(line, "status", status);
    return line;
}

/* A probe comes every few seconds, also all through a long start, and the log has the causes of 503 already. */
static bool is_routine(const http_record *record, const http_route *route, unsigned status)
{
    return route && route->is_probe && !record->named_by_client && (status == 200 || status == 503);
}

void record_end(const http_record *record, const http_route *route, const http_call *call, const http_reply *reply,
                bool delivered)
{
    double ms = clock_ms() - record->began;
    unsigned status = reply->status ? reply->status : STATUS_UNANSWERED;
    char digits[16];
    snprintf(digits, sizeof digits, "%u", status);
    const char *label = route ? route->path : "other";
    metrics_add(METRIC_REQUESTS, label, digits, 1);
    metrics_add(METRIC_REQUEST_SECONDS, label, NULL, ms / 1000);
    if (is_routine(record, route, status))
        return;
    cJSON *line = begin_line(record, reply, status);
    cJSON_AddNumberToObject(line, "duration_ms", round(ms * 1000) / 1000);
    cJSON_AddNumberToObject(line, "request_bytes", (double)call->body_size);
    cJSON_AddNumberToObject(line, "reply_bytes", (double)reply->size);
    cJSON_AddBoolToObject(line, "delivered", delivered);
    if (*reply->detail)
        cJSON_AddStringToObject(line, "detail", reply->detail);
    log_json(line);
    cJSON_Delete(line);
}
