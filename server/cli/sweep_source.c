#include "cli/sweep_source.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "client/supply.h"
#include "common/error.h"
#include "common/log.h"
#include "sweep/run.h"

enum { POLL_MS = 100, NO_DEADLINE_SECONDS = 1000000 };

static char *apply_order(const sweep_order *order, const char *json, glisk_error *error)
{
    char *indices = allocated(malloc(sizeof "/indices=[]" + order->index_count * sizeof "18446744073709551615"), error);
    if (!indices)
        return NULL;
    char *end = stpcpy(indices, "/indices=[");
    for (size_t i = 0; order->indices && i < order->index_count; i++)
        end += sprintf(end, "%s%" PRIu64, i ? "," : "", order->indices[i]);
    stpcpy(end, "]");
    const char *assignments[3];
    size_t count = 0;
    if (order->indices)
        assignments[count++] = indices;
    if (order->add_error_maps)
        assignments[count++] = "/error_maps=true";
    /* An axis of one value changes no point's number, and holds even where a variant replaces `output`. */
    if (order->given->coco)
        assignments[count++] = "/grid/~1output~1annotations=[true]";
    char *edited = glisk_request_edit(json, strlen(json), assignments, count, &order->given->limits, error);
    free(indices);
    return edited;
}

static bool read_run(sweep_run *run, const pool *workers, const line_reader *lines, glisk_error *error)
{
    for (;;) {
        char *line = NULL;
        size_t size;
        sweep_event event = sweep_run_next(run, POLL_MS, &line, &size);
        if (event == SWEEP_ENDED || event == SWEEP_BROKEN)
            return event == SWEEP_ENDED || fail_memory(error);
        bool going = lines->take(lines->user, event == SWEEP_LINE ? line : NULL, error);
        free(line);
        if (!going)
            return false;
        if (!pool_is_alive(workers))
            return glisk_error_set(error, GLISK_ERROR_DEVICE, NULL, "no worker could be started");
    }
}

static bool run_here(const sweep_order *order, const glisk_sweep *sweep, glisk_error *error)
{
    const options *given = order->given;
    device_set found, chosen;
    if (!glisk_sweep_has_local_assets(sweep, given->data_dir, order->folder, error) ||
        !devices_list_in_child(&found, error) || !devices_choose(&found, &given->devices, &chosen, error))
        return false;
    pool_desc wanted = {.devices = &chosen,
                        .library = order->folder,
                        .data_dir = given->data_dir,
                        .trusted_paths = true,
                        .sandbox = given->sandbox,
                        .limits = given->limits,
                        .queue = chosen.count};
    pool *workers = pool_create(&wanted, error);
    budget memory = budget_make(given->limits.memory_bytes);
    sweep_run_desc desc = {.workers = workers,
                           .memory = &memory,
                           .sweep = sweep,
                           .limits = given->limits,
                           .timeout_seconds = NO_DEADLINE_SECONDS,
                           .reference_seconds = given->reference_seconds};
    sweep_run *run = workers ? sweep_run_start(&desc, error) : NULL;
    bool ok = run && read_run(run, workers, &order->lines, error);
    sweep_run_destroy(&run);
    pool_destroy(&workers);
    return ok;
}

static bool take_with_paths(void *user, const char *line, glisk_error *error)
{
    const sweep_order *order = user;
    size_t size;
    char *restored = supply_restore_paths(order->file->bundle, line, true, &size);
    bool going = restored ? order->lines.take(order->lines.user, restored, error) : fail_memory(error);
    free(restored);
    return going;
}

/* A daemon lists what `base` lacks, but fails a point for what only that point needs, so every file goes first. */
static bool run_there(const sweep_order *order, const char *json, glisk_error *error)
{
    const glisk_sweep_file *file = order->file;
    supply_warn_of_absent(file->bundle);
    for (size_t i = 0; i < file->asset_count; i++)
        if (file->assets[i].fault)
            log_line("warning: %s: %s; the points that use it will fail", file->assets[i].pointer,
                     file->assets[i].fault);
    supplier remote = {.server = client_open(order->given, error), .bundle = file->bundle};
    if (remote.server)
        client_watch(remote.server, order->lines);
    line_reader lines = {take_with_paths, (void *)order};
    client_call call = {.path = "/v1/sweep", .body = json, .size = strlen(json), .lines = &lines};
    size_t size;
    bool ready = remote.server && supply_everything(&remote, error);
    char *rest = ready ? supply_send(&remote, &call, &size, error) : NULL;
    bool ok = rest != NULL;
    free(rest);
    supply_end(&remote);
    return ok;
}

bool sweep_source_run(const sweep_order *order, glisk_error *error)
{
    bool remote = order->given->server != NULL;
    char *json = apply_order(order, remote ? order->file->sent : order->file->local, error);
    glisk_sweep *sweep = json && !remote ? glisk_sweep_parse(json, strlen(json), &order->given->limits, error) : NULL;
    bool ok = remote ? json && run_there(order, json, error) : sweep && run_here(order, sweep, error);
    glisk_sweep_destroy(&sweep);
    free(json);
    return ok;
}
