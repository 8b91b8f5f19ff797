#include "http/server.h"

#include <inttypes.h>
#include <math.h>
#include <microhttpd.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "http/record.h"

enum {
    SPARE_CONNECTIONS = 16,       /* for health checks, when all the others are being served */
    CLOSING_CONNECTIONS = 64,     /* that were cut off, and whose threads have yet to end */
    STACK_BYTES = 512 << 10,      /* of a connection's thread */
    CONNECTION_BYTES = 128 << 10, /* holds the headers, and each piece of a body */
    DISCARD_MS = 10000,           /* how long a refused body is read, so that its sender gets to hear why */
    DISCARD_PAUSE_MS = 2000,
};

/* One request and its reply. */
typedef struct {
    http_call call;
    http_reply reply; /* refused, if it has a status before the handler has run */
    http_record record;
    const http_route *route;
    client_entry *client;
    unsigned idle_seconds;
    size_t capacity; /* of call.body */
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
    for (const http_route *route = server->routes; route->path; route++)
        if (route_matches(route, path) && route_takes(route, method))
            return route;
    return NULL;
}

static void refuse_unrouted(const http_server *server, const char *method, const char *path, http_reply *reply)
{
    char allowed[128] = "", known[768] = "";
    for (const http_route *route = server->routes; route->path; route++) {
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

static unsigned client_seconds(const http_server *server)
{
    return (unsigned)fmin((double)server->limits->client_seconds, 1e6);
}

static uint64_t most_bytes(const http_server *server, const exchange *ex)
{
    return ex->route->takes_file ? server->limits->asset_bytes : server->limits->body_bytes;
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
static void check_headers(http_server *server, exchange *ex, const char *method, const char *path)
{
    ex->route = find_route(server, method, path);
    if (!guard_admits(&server->guard, &ex->call, !ex->route || ex->route->kind != ROUTE_OPEN, &ex->reply)) {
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
        ex->route->stream->begin(server->user, &ex->call, &ex->reply);
    else if (declared_size(&ex->call) > server->memory->capacity)
        http_reply_no_memory(&ex->reply, &ex->call.memory, CLAIM_TOO_LARGE, declared_size(&ex->call));
}

/* Time in a handler or a source is not idleness. Turning the timeout on again restarts it. */
static void count_idleness(const exchange *ex, bool on)
{
    MHD_set_connection_option(ex->call.connection, MHD_CONNECTION_OPTION_TIMEOUT, on ? ex->idle_seconds : 0U);
}

static ssize_t read_source(void *state, uint64_t position, char *bytes, size_t most)
{
    (void)position;
    exchange *ex = state;
    count_idleness(ex, false);
    client_is_served(ex->client);
    ssize_t count = ex->reply.source.read(ex->reply.source.state, bytes, most);
    client_must_read(ex->client, count > 0 ? (size_t)count : 0);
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
    /* A source goes on using what its handler claimed. */
    if (!reply->source.read)
        budget_resize(&ex->call.memory, reply->body ? reply->size : 0);
    client_must_read(ex->client, reply->size);
    struct MHD_Response *response = make_response(ex);
    if (!response)
        return MHD_NO;
    MHD_add_response_header(response, "Content-Type", reply->type);
    MHD_add_response_header(response, "X-Content-Type-Options", "nosniff");
    MHD_add_response_header(response, "X-Request-Id", reply->request_id);
    for (size_t i = 0; i < reply->header_count; i++)
        MHD_add_response_header(response, reply->headers[i].name, reply->headers[i].value);
    if (server->stopping || ex->body_unread)
        MHD_add_response_header(response, "Connection", "close");
    enum MHD_Result queued = MHD_queue_response(ex->call.connection, reply->status, response);
    MHD_destroy_response(response);
    return queued;
}

static enum MHD_Result begin(http_server *server, struct MHD_Connection *connection, const char *method,
                             const char *path, void **state)
{
    client_entry *client = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
    exchange *ex = *state = client ? calloc(1, sizeof *ex) : NULL;
    if (!ex)
        return MHD_NO;
    client_must_send(client);
    ex->client = client;
    ex->idle_seconds = 2 * client_seconds(server);
    ex->call.memory.from = server->memory;
    ex->call.connection = connection;
    ex->call.socket = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
    record_begin(&ex->record, &ex->call, method, path, &ex->reply);
    check_headers(server, ex, method, path);
    /* A reply at this point ends the connection, which is worth it only to spare a body. */
    ex->body_unread =
        ex->reply.status && (declared_size(&ex->call) > 0 || http_call_header(&ex->call, "Transfer-Encoding"));
    return ex->body_unread ? send_reply(server, ex) : MHD_YES;
}

static void drop_body(exchange *ex)
{
    if (ex->call.stream)
        ex->route->stream->end(&ex->call);
    ex->call.stream = NULL;
    free(ex->call.body);
    ex->call.body = NULL;
    ex->capacity = 0;
}

/* Memory follows the bytes that have come, not the size that a client claims. Refuses the call if there is none. */
static bool make_room(const http_server *server, exchange *ex, size_t needed)
{
    if (ex->call.body && needed <= ex->capacity)
        return true;
    uint64_t declared = declared_size(&ex->call), most = declared >= needed ? declared : most_bytes(server, ex);
    size_t capacity = needed + needed / 4 < most ? needed + needed / 4 : most;
    claim_outcome outcome = budget_reserve(&ex->call.memory, capacity, NULL);
    char *body = outcome == CLAIM_GRANTED ? realloc(ex->call.body, capacity + 1) : NULL;
    if (!body) {
        http_reply_no_memory(&ex->reply, &ex->call.memory, outcome, capacity);
        return false;
    }
    ex->call.body = body;
    ex->capacity = capacity;
    return true;
}

static void append(http_server *server, exchange *ex, const char *bytes, size_t size)
{
    http_call *call = &ex->call;
    if (size > most_bytes(server, ex) - call->body_size) {
        refuse_too_large(server, ex);
    } else if (ex->route->stream) {
        call->body_size += size;
        ex->route->stream->add(call, bytes, size, &ex->reply);
    } else if (make_room(server, ex, call->body_size + size)) {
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
    if (ex->route->kind == ROUTE_WORK) {
        append(server, ex, bytes, size);
        client_has_sent(ex->client, size);
    }
    if (ex->reply.status) {
        ex->refused_at = clock_ms();
        drop_body(ex);
        budget_resize(&ex->call.memory, 0);
    }
    return MHD_YES;
}

static enum MHD_Result answer(http_server *server, exchange *ex, const char *path)
{
    if (!ex->reply.status && ex->route->kind == ROUTE_WORK)
        append(server, ex, "", 0); /* an empty body is a text too */
    if (client_is_served(ex->client) > server->limits->connections && !ex->reply.status &&
        ex->route->kind == ROUTE_WORK)
        http_reply_problem(&ex->reply, 429,
                           "the queue is full: the limit connections, %" PRIu64 ", is reached; try again shortly",
                           server->limits->connections);
    if (!ex->reply.status) {
        ex->call.path_rest = path + strcspn(ex->route->path, "*");
        ex->call.received_at = clock_ms();
        count_idleness(ex, false);
        ex->route->handle(server->user, &ex->call, &ex->reply);
        count_idleness(ex, true);
    }
    drop_body(ex);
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
    drop_body(ex);
    if (ex->reply.source.end)
        ex->reply.source.end(ex->reply.source.state);
    record_end(&ex->record, ex->route, &ex->call, &ex->reply, how == MHD_REQUEST_TERMINATED_COMPLETED_OK);
    budget_resize(&ex->call.memory, 0);
    client_must_read(ex->client, 0);
    server->working -= ex->working;
    if (ex->body_unread && how == MHD_REQUEST_TERMINATED_COMPLETED_OK)
        discard_rest(ex->call.socket);
    free(ex->reply.body);
    free(ex);
    *state = NULL;
}

static void on_connection(void *user, struct MHD_Connection *connection, void **client,
                          enum MHD_ConnectionNotificationCode event)
{
    http_server *server = user;
    if (event == MHD_CONNECTION_NOTIFY_STARTED)
        *client = clients_add(&server->clients,
                              MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd);
    else if (*client)
        clients_remove(*client);
}

bool http_server_start(http_server *server, glisk_error *error)
{
    size_t most = server->limits->connections + SPARE_CONNECTIONS;
    struct MHD_OptionItem options[] = {
        {MHD_OPTION_LISTEN_SOCKET, server->listener, NULL},
        {MHD_OPTION_CONNECTION_LIMIT, (intptr_t)most + CLOSING_CONNECTIONS, NULL},
        {MHD_OPTION_CONNECTION_TIMEOUT, 2 * (intptr_t)client_seconds(server), NULL},
        {MHD_OPTION_CONNECTION_MEMORY_LIMIT, CONNECTION_BYTES, NULL},
        {MHD_OPTION_THREAD_STACK_SIZE, STACK_BYTES, NULL},
        {MHD_OPTION_END, 0, NULL},
    };
    if (clients_start(&server->clients, most, client_seconds(server))) {
        server->daemon =
            MHD_start_daemon(MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC, 0, NULL, NULL,
                             on_request, server, MHD_OPTION_ARRAY, options, MHD_OPTION_NOTIFY_COMPLETED, on_completed,
                             server, MHD_OPTION_NOTIFY_CONNECTION, on_connection, server, MHD_OPTION_END);
        if (!server->daemon)
            clients_stop(&server->clients);
    }
    return server->daemon || glisk_error_set(error, GLISK_ERROR_IO, NULL, "cannot start the HTTP server");
}

void http_server_stop(http_server *server)
{
    MHD_stop_daemon(server->daemon);
    clients_stop(&server->clients);
}
