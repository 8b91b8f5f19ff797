#include "http/server.h"

#include <inttypes.h>
#include <microhttpd.h>
#include <poll.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "http/record.h"

enum {
    MAX_CONNECTIONS = 1024,
    IDLE_SECONDS = 60,
    CONNECTION_BYTES = 128 << 10, /* holds the headers, and each piece of a body */
    DISCARD_MS = 10000,           /* how long a refused body is read, so that its sender gets to hear why */
    DISCARD_PAUSE_MS = 2000,
};

struct http_server {
    http_server_desc desc;
    struct MHD_Daemon *daemon;
    atomic_bool closing, draining;
    atomic_size_t working;
    _Atomic uint64_t held_bytes;
};

/* One request and its reply. */
typedef struct {
    http_call call;
    http_reply reply; /* refused, if it has a status before the handler has run */
    http_record record;
    const http_route *route;
    size_t capacity; /* of call.body; counted in held_bytes */
    double refused_at;
    bool working;
    bool body_unread;
} exchange;

static bool route_takes(const http_route *route, const char *method)
{
    return strcmp(route->method, method) == 0 || (strcmp(route->method, "GET") == 0 && strcmp(method, "HEAD") == 0);
}

static bool route_matches(const http_route *route, const char *path)
{
    size_t fixed = strcspn(route->path, "*");
    return strncmp(route->path, path, fixed) == 0 && (route->path[fixed] || !path[fixed]);
}

static const http_route *find_route(const http_server *server, const char *method, const char *path)
{
    for (const http_route *route = server->desc.routes; route->path; route++)
        if (route_matches(route, path) && route_takes(route, method))
            return route;
    return NULL;
}

static void refuse_unrouted(const http_server *server, const char *method, const char *path, http_reply *reply)
{
    char allowed[128] = "", known[768] = "";
    for (const http_route *route = server->desc.routes; route->path; route++) {
        size_t used = strlen(known);
        snprintf(known + used, sizeof known - used, "%s%s %s", used ? ", " : "", route->method, route->path);
        used = strlen(allowed);
        if (route_matches(route, path))
            snprintf(allowed + used, sizeof allowed - used, "%s%s%s", used ? ", " : "", route->method,
                     route_takes(route, "HEAD") ? ", HEAD" : "");
    }
    if (!*allowed) {
        http_reply_problem(reply, 404, "there is no %.200s; the calls are %s", path, known);
        return;
    }
    http_reply_problem(reply, 405, "%s takes %s, not %.20s", path, allowed, method);
    http_reply_header(reply, "Allow", allowed);
}

static uint64_t most_bytes(const http_server *server, const exchange *ex)
{
    return ex->route->takes_file ? server->desc.file_bytes : server->desc.body_bytes;
}

static void refuse_too_large(const http_server *server, exchange *ex)
{
    http_reply_problem(&ex->reply, 413, "the body is over the limit %s, which is %" PRIu64,
                       ex->route->takes_file ? "asset_bytes" : "body_bytes", most_bytes(server, ex));
}

static uint64_t declared_size(const http_call *call)
{
    const char *length = http_call_header(call, "Content-Length");
    return length ? strtoull(length, NULL, 10) : 0;
}

/* All that can be decided from the headers. */
static void screen(http_server *server, exchange *ex, const char *method, const char *path)
{
    ex->route = find_route(server, method, path);
    if (!guard_admits(&server->desc.guard, &ex->call, !ex->route || ex->route->kind != ROUTE_OPEN, &ex->reply)) {
        if (ex->reply.status == 401 && ex->route && ex->route->without_token)
            ex->route->without_token(&ex->call, &ex->reply);
        return;
    }
    if (!ex->route) {
        refuse_unrouted(server, method, path, &ex->reply);
        return;
    }
    /* Counted before the flag is read, so that a drain either waits for this call or refuses it. */
    ex->working = ex->route->kind == ROUTE_WORK;
    server->working += ex->working;
    if (ex->working && server->draining)
        http_reply_problem(&ex->reply, 503, "the daemon is draining, and takes no new work");
    else if (declared_size(&ex->call) > most_bytes(server, ex))
        refuse_too_large(server, ex);
    else if (ex->route->stream)
        ex->route->stream->begin(server->desc.user, &ex->call, &ex->reply);
}

/* Time in a handler or a source is not idleness. Turning the timeout on again restarts it. */
static void count_idleness(const exchange *ex, bool on)
{
    MHD_set_connection_option(ex->call.connection, MHD_CONNECTION_OPTION_TIMEOUT, on ? (unsigned)IDLE_SECONDS : 0U);
}

static ssize_t read_source(void *state, uint64_t position, char *bytes, size_t most)
{
    (void)position;
    exchange *ex = state;
    count_idleness(ex, false);
    ssize_t count = ex->reply.source.read(ex->reply.source.state, bytes, most);
    count_idleness(ex, true);
    if (count < 0)
        return MHD_CONTENT_READER_END_WITH_ERROR;
    ex->reply.size += (size_t)count;
    return count ? count : MHD_CONTENT_READER_END_OF_STREAM;
}

/* Takes the reply's body or file over. */
static struct MHD_Response *make_response(exchange *ex)
{
    http_reply *reply = &ex->reply;
    struct MHD_Response *response = NULL;
    if (reply->source.read) {
        response = MHD_create_response_from_callback(MHD_SIZE_UNKNOWN, CONNECTION_BYTES, read_source, ex, NULL);
    } else if (reply->has_file) {
        response = MHD_create_response_from_fd64(reply->size, reply->file);
        if (!response)
            close(reply->file);
    } else if (reply->body) {
        response = MHD_create_response_from_buffer(reply->size, reply->body, MHD_RESPMEM_MUST_FREE);
        if (response)
            reply->body = NULL;
    }
    return response;
}

static enum MHD_Result send_reply(const http_server *server, exchange *ex)
{
    http_reply *reply = &ex->reply;
    struct MHD_Response *response = make_response(ex);
    if (!response)
        return MHD_NO;
    MHD_add_response_header(response, "Content-Type", reply->type);
    MHD_add_response_header(response, "X-Content-Type-Options", "nosniff");
    MHD_add_response_header(response, "X-Request-Id", reply->request_id);
    for (size_t i = 0; i < reply->header_count; i++)
        MHD_add_response_header(response, reply->headers[i].name, reply->headers[i].value);
    if (server->closing || ex->body_unread)
        MHD_add_response_header(response, "Connection", "close");
    enum MHD_Result queued = MHD_queue_response(ex->call.connection, reply->status, response);
    MHD_destroy_response(response);
    return queued;
}

static enum MHD_Result begin(http_server *server, struct MHD_Connection *connection, const char *method,
                             const char *path, void **state)
{
    exchange *ex = *state = calloc(1, sizeof *ex);
    if (!ex)
        return MHD_NO;
    ex->call.connection = connection;
    ex->call.socket = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
    record_begin(&ex->record, &ex->call, method, path, &ex->reply);
    screen(server, ex, method, path);
    /* A reply at this point ends the connection, which is worth it only to spare a body. */
    ex->body_unread =
        ex->reply.status && (declared_size(&ex->call) > 0 || http_call_header(&ex->call, "Transfer-Encoding"));
    return ex->body_unread ? send_reply(server, ex) : MHD_YES;
}

static void drop_body(http_server *server, exchange *ex)
{
    if (ex->call.stream)
        ex->route->stream->end(&ex->call);
    ex->call.stream = NULL;
    free(ex->call.body);
    ex->call.body = NULL;
    server->held_bytes -= ex->capacity;
    ex->capacity = 0;
}

/* Memory follows the bytes that have come, not the size that a client claims. */
static bool make_room(http_server *server, exchange *ex, size_t needed)
{
    if (ex->call.body && needed <= ex->capacity)
        return true;
    size_t capacity = needed > 2 * ex->capacity ? needed : 2 * ex->capacity;
    if (capacity > most_bytes(server, ex))
        capacity = most_bytes(server, ex);
    server->held_bytes += capacity - ex->capacity;
    ex->capacity = capacity;
    double budget = (double)server->desc.body_bytes * (double)server->desc.bodies +
                    (ex->route->takes_file ? (double)server->desc.file_bytes : 0);
    char *body = (double)server->held_bytes <= budget ? realloc(ex->call.body, capacity + 1) : NULL;
    if (body)
        ex->call.body = body;
    return body != NULL;
}

static void append(http_server *server, exchange *ex, const char *bytes, size_t size)
{
    http_call *call = &ex->call;
    if (size > most_bytes(server, ex) - call->body_size) {
        refuse_too_large(server, ex);
    } else if (ex->route->stream) {
        call->body_size += size;
        ex->route->stream->add(call, bytes, size, &ex->reply);
    } else if (!make_room(server, ex, call->body_size + size)) {
        http_reply_problem(&ex->reply, 429, "the queue is full: too many bodies are being held; try again shortly");
    } else {
        memcpy(call->body + call->body_size, bytes, size);
        call->body_size += size;
        call->body[call->body_size] = '\0';
    }
}

/* libmicrohttpd cannot reply in the middle of a body, so the rest of a refused one is thrown away, for a while. */
static enum MHD_Result receive(http_server *server, exchange *ex, const char *bytes, size_t size)
{
    if (ex->reply.status)
        return clock_ms() - ex->refused_at < DISCARD_MS ? MHD_YES : MHD_NO;
    if (ex->route->kind == ROUTE_WORK)
        append(server, ex, bytes, size);
    if (ex->reply.status) {
        ex->refused_at = clock_ms();
        drop_body(server, ex);
    }
    return MHD_YES;
}

static enum MHD_Result answer(http_server *server, exchange *ex, const char *path)
{
    if (!ex->reply.status && ex->route->kind == ROUTE_WORK)
        append(server, ex, "", 0); /* an empty body is a text too */
    if (!ex->reply.status) {
        ex->call.path_rest = path + strcspn(ex->route->path, "*");
        ex->call.received_at = clock_ms();
        count_idleness(ex, false);
        ex->route->handle(server->desc.user, &ex->call, &ex->reply);
        count_idleness(ex, true);
    }
    drop_body(server, ex);
    return send_reply(server, ex);
}

static enum MHD_Result on_request(void *server, struct MHD_Connection *connection, const char *path, const char *method,
                                  const char *version, const char *bytes, size_t *size, void **state)
{
    (void)version;
    if (!*state)
        return begin(server, connection, method, path, state);
    if (*size == 0)
        return answer(server, *state, path);
    size_t received = *size;
    *size = 0;
    return receive(server, *state, bytes, received);
}

/* Closing a socket with unread data resets it, and a client that is still sending would see a broken pipe instead of
 * the refusal that is on its way. */
static void discard_rest(int socket)
{
    char scrap[1 << 16];
    struct pollfd more = {.fd = socket, .events = POLLIN};
    double until = clock_ms() + DISCARD_MS;
    while (clock_ms() < until && poll(&more, 1, DISCARD_PAUSE_MS) > 0 && recv(socket, scrap, sizeof scrap, 0) > 0)
        continue;
}

static void on_completed(void *user, struct MHD_Connection *connection, void **state,
                         enum MHD_RequestTerminationCode how)
{
    (void)connection;
    http_server *server = user;
    exchange *ex = *state;
    if (!ex)
        return;
    drop_body(server, ex);
    if (ex->reply.source.end)
        ex->reply.source.end(ex->reply.source.state);
    record_end(&ex->record, ex->route, &ex->call, &ex->reply, how == MHD_REQUEST_TERMINATED_COMPLETED_OK);
    server->working -= ex->working;
    if (ex->body_unread && how == MHD_REQUEST_TERMINATED_COMPLETED_OK)
        discard_rest(ex->call.socket);
    free(ex->reply.body);
    free(ex);
    *state = NULL;
}

http_server *http_server_start(const http_server_desc *desc, glisk_error *error)
{
    http_server *server = calloc(1, sizeof *server);
    if (server) {
        server->desc = *desc;
        struct MHD_OptionItem options[] = {
            {MHD_OPTION_LISTEN_SOCKET, desc->listener, NULL},
            {MHD_OPTION_CONNECTION_LIMIT, MAX_CONNECTIONS, NULL},
            {MHD_OPTION_CONNECTION_TIMEOUT, IDLE_SECONDS, NULL},
            {MHD_OPTION_CONNECTION_MEMORY_LIMIT, CONNECTION_BYTES, NULL},
            {MHD_OPTION_END, 0, NULL},
        };
        server->daemon = MHD_start_daemon(MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC, 0,
                                          NULL, NULL, on_request, server, MHD_OPTION_ARRAY, options,
                                          MHD_OPTION_NOTIFY_COMPLETED, on_completed, server, MHD_OPTION_END);
    }
    if (server && server->daemon)
        return server;
    free(server);
    glisk_error_set(error, GLISK_ERROR_IO, NULL, "cannot start the HTTP server");
    return NULL;
}

void http_server_end_keep_alive(http_server *server)
{
    server->closing = true;
}

void http_server_drain(http_server *server)
{
    server->draining = true;
}

bool http_server_working(const http_server *server)
{
    return server->working > 0;
}

void http_server_stop(http_server **server)
{
    if (*server)
        MHD_stop_daemon((*server)->daemon);
    free(*server);
    *server = NULL;
}
