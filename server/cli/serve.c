/* `glisk serve`: checks the settings, starts the workers and the HTTP server, and drains on a signal. */
#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "api/api.h"
#include "base/clock.h"
#include "cli/commands.h"
#include "common/log.h"
#include "glisk/store.h"
#include "http/listener.h"
#include "options/token.h"

enum {
    PARSERS = 4,
    HEAPS = 4,
    OWN_MAPPING_BYTES = 4 << 20,
    KEPT_BYTES = 8 << 20,
    DRAIN_GRACE_SECONDS = 30 /* past the deadline, for slow uploads and downloads */
};

static bool load_token(const options *given, http_guard *guard, glisk_error *error)
{
    /* Tokens pass through this process's memory, which no worker may read through /proc, nor find in a core file. */
    prctl(PR_SET_DUMPABLE, 0);
    char *token = token_load(given, error);
    guard->has_token = token != NULL;
    if (token)
        guard->token = digest_of(token, strlen(token));
    token_destroy(&token);
    if (given->token)
        explicit_bzero(given->token, strlen(given->token));
    return guard->has_token;
}

/* A default that is of no use, as in a container without a home, costs only the uploads. */
static bool check_store(const options *given, glisk_error *error)
{
    if (glisk_store_check(given->data_dir, error))
        return true;
    if (given->data_dir != given->default_data_dir)
        return glisk_error_set(error, error->code, NULL, "%s: %s", given->data_dir, error->detail);
    log_line("warning: %s: %s", given->data_dir, error->detail);
    return true;
}

/* A worker from which the token is hidden cannot enter folders that are made later beside it. If the store cannot be
 * made, the first upload says why. */
static void make_store(const options *given)
{
    glisk_error ignored;
    glisk_upload *nothing = glisk_upload_begin(given->data_dir, &given->limits, &ignored);
    glisk_upload_destroy(&nothing);
}

static bool check_library(const char *path, glisk_error *error)
{
    int folder = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0)
        return glisk_error_set(error, GLISK_ERROR_IO, NULL, "cannot use --library %s: %s", path, strerror(errno));
    close(folder);
    return true;
}

static const char *usage_fault(const options *given, const socket_address *address)
{
    if (given->token_file && given->no_auth)
        return "give --token-file or --no-auth, not both";
    if (given->token && given->no_auth)
        return "set GLISK_TOKEN or give --no-auth, not both";
    if (!token_is_given(given) && !given->no_auth && !address_is_loopback(address))
        return "listening beyond loopback needs --token-file FILE or GLISK_TOKEN, or --no-auth to let anyone who can "
               "connect render";
    return NULL;
}

static void prepare_process(void)
{
    block_stop_signals();
    /* By default malloc keeps freed blocks of up to 32 MiB in each of many heaps, outside any budget. But a heap
     * that kept nothing would have each picture's pages faulted in afresh. */
    mallopt(M_ARENA_MAX, HEAPS);
    mallopt(M_MMAP_THRESHOLD, OWN_MAPPING_BYTES);
    mallopt(M_TRIM_THRESHOLD, KEPT_BYTES);
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0) {
        files.rlim_cur = files.rlim_max;
        setrlimit(RLIMIT_NOFILE, &files);
    }
}

/* Were descriptors to run out first, a new connection could displace none. Each job takes two more. */
static size_t most_connections(const options *given)
{
    enum { OTHER_FILES = 160, MOST = 1 << 20 };
    struct rlimit files = {.rlim_cur = MOST};
    getrlimit(RLIMIT_NOFILE, &files);
    uint64_t room = files.rlim_cur > 2 * (rlim_t)OTHER_FILES ? (files.rlim_cur - OTHER_FILES) / 2 : OTHER_FILES / 2;
    return (size_t)fmin(fmin((double)room, MOST), (double)given->limits.connections);
}

/* Returns false if a second signal came. */
static bool serve_while_proxies_notice(const api *service)
{
    log_line("no longer ready, but taking work for %g s; signal again to stop at once", service->given->drain_delay);
    double until = clock_ms() + service->given->drain_delay * 1000;
    while (clock_ms() < until && pool_is_alive(service->workers))
        if (stop_signalled_within(10))
            return false;
    return true;
}

static void drain(api *service)
{
    service->server.stopping = true;
    if (service->given->drain_delay > 0 && !serve_while_proxies_notice(service))
        return;
    service->server.draining = true;
    log_line("draining; signal again to stop at once");
    double until = clock_ms() + (service->given->timeout + DRAIN_GRACE_SECONDS) * 1000;
    while (service->server.working > 0 && clock_ms() < until && !stop_signalled_within(10))
        continue;
}

static bool serve_until_stopped(api *service, const socket_address *address, glisk_error *error)
{
    if (!http_server_start(&service->server, error))
        return false;
    char url[128];
    address_url(address, url, sizeof url);
    if (service->given->data_dir)
        log_line("uploads are kept in %s", service->given->data_dir);
    log_line("version %s listening on %s", GLISK_VERSION, url);
    while (pool_is_alive(service->workers) && !stop_signalled_within(250))
        continue;
    bool ok = pool_is_alive(service->workers) ||
              glisk_error_set(error, GLISK_ERROR_DEVICE, NULL, "no worker could be started");
    drain(service);
    http_server_stop(&service->server);
    return ok;
}

static bool serve(const options *given, socket_address *address, const http_guard *guard, glisk_error *error)
{
    device_set found, chosen;
    if (!devices_list_in_child(&found, error) || !devices_choose(&found, &given->devices, &chosen, error) ||
        !log_writer_start(error))
        return false;
    int listener = listener_open(address, error);
    if (listener < 0)
        return false;
    budget memory = budget_make(given->limits.memory_bytes);
    api service = {.given = given,
                   .limits = given->limits,
                   .server = {listener, *guard, API_ROUTES, &service, &service.limits, .memory = &memory}};
    service.limits.connections = most_connections(given);
    sem_init(&service.parsers, 0, PARSERS);
    service.parsed = glisk_request_cache_create();
    pool_desc workers = {.devices = &chosen,
                         .library = given->library,
                         .data_dir = given->data_dir,
                         .limits = given->limits,
                         .token_file = given->token_file,
                         .token_in_environment = given->token != NULL,
                         .sandbox = given->sandbox,
                         .queue = (size_t)given->queue};
    service.workers = pool_create(&workers, error);
    bool ok = service.workers && serve_until_stopped(&service, address, error);
    pool_destroy(&service.workers);
    sem_destroy(&service.parsers);
    glisk_request_cache_destroy(&service.parsed);
    return ok;
}

int command_serve(const options *given)
{
    glisk_error error = {0};
    socket_address address;
    if (!address_resolve(given->host, given->port, &address, &error))
        return status_of_error(given, &error);
    const char *fault = usage_fault(given, &address);
    if (fault) {
        log_line("%s", fault);
        return STATUS_USAGE;
    }
    http_guard guard = {.local_name = address_is_loopback(&address) ? given->host : NULL};
    bool ok = (!token_is_given(given) || load_token(given, &guard, &error)) &&
              (!given->library || check_library(given->library, &error)) && check_store(given, &error);
    if (ok && given->token_file)
        make_store(given);
    if (ok) {
        prepare_process();
        ok = serve(given, &address, &guard, &error);
    }
    return ok ? STATUS_DONE : status_of_error(given, &error);
}
