/* GET /metrics: the counters, and gauges that are read on the spot. Nothing here waits for a worker. */
#include <stdlib.h>

#include "api/api.h"
#include "common/metrics.h"

static void write_value(FILE *out, const char *name, const char *help, double value)
{
    metrics_write_heading(out, name, "gauge", help);
    metrics_write_sample(out, name, "", NULL, value);
}

static void write_service(FILE *out, const api *service, budget *memory)
{
    metrics_write_heading(out, "glisk_build_info", "gauge", "Always 1.");
    metrics_write_sample(out, "glisk_build_info", "", (const char *[]){"version", GLISK_VERSION, NULL}, 1);
    write_value(out, "glisk_ready", "1 while /readyz answers 200.", api_is_ready(service));
    write_value(out, "glisk_queue_depth", "Jobs that wait for a worker.", (double)service->workers->queue.waiting);
    write_value(out, "glisk_queue_capacity", "How many requests may wait.", (double)service->given->queue);
    write_value(out, "glisk_requests_in_flight", "Requests that are being parsed, queued, rendered or encoded.",
                (double)service->workers->slots_taken);
    write_value(out, "glisk_sweeps_in_flight", "Sweeps under way.", (double)service->sweeps);
    write_value(out, "glisk_budget_used_bytes", "What bodies, parse trees and replies have claimed.",
                (double)budget_held(memory));
    write_value(out, "glisk_budget_capacity_bytes", "What they may claim together.", (double)memory->capacity);
}

static void write_workers(FILE *out, const pool *workers)
{
    metrics_write_heading(out, "glisk_workers", "gauge", "Workers in each state.");
    for (worker_state state = WORKER_STARTING; state <= WORKER_FAILED; state++)
        metrics_write_sample(out, "glisk_workers", "", (const char *[]){"state", worker_state_name(state), NULL},
                             (double)pool_count(workers, state));
    metrics_write_heading(out, "glisk_device_info", "gauge", "Always 1.");
    for (size_t i = 0; i < workers->size; i++) {
        const glisk_device *device = &workers->supervisors[i].setup.device;
        char index[16];
        snprintf(index, sizeof index, "%d", device->index);
        const char *labels[] = {"device", index, "name", device->name, "software", device->software ? "true" : "false",
                                NULL};
        metrics_write_sample(out, "glisk_device_info", "", labels, 1);
    }
}

static void write_holdings(FILE *out, const pool *workers)
{
    static const struct {
        const char *name, *help;
    } GAUGES[GLISK_HELD_KINDS] = {
        [GLISK_HELD_CACHE_BYTES] = {"glisk_cache_bytes", "What a worker's caches count against their limits."},
        [GLISK_HELD_DEVICE_BYTES] = {"glisk_device_memory_bytes", "A worker's textures and buffers."},
        [GLISK_HELD_GL_OBJECTS] = {"glisk_gl_objects", "A worker's textures, buffers and programs."},
        [GLISK_HELD_UNCACHED_OBJECTS] = {"glisk_gl_objects_uncached",
                                         "Textures and buffers that no cache owns: 0 unless a sequence is under way."},
    };
    for (size_t kind = 0; kind < GLISK_HELD_KINDS; kind++) {
        metrics_write_heading(out, GAUGES[kind].name, "gauge", GAUGES[kind].help);
        for (size_t i = 0; i < workers->size; i++) {
            const supervisor *each = &workers->supervisors[i];
            char index[16];
            snprintf(index, sizeof index, "%d", each->setup.device.index);
            metrics_write_sample(out, GAUGES[kind].name, "", (const char *[]){"device", index, NULL},
                                 (double)each->held[kind]);
        }
    }
}

void api_metrics(void *user, http_call *call, http_reply *reply)
{
    const api *service = user;
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    if (out) {
        write_service(out, service, call->memory.from);
        write_workers(out, service->workers);
        write_holdings(out, service->workers);
        metrics_write(out);
    }
    if (out && fclose(out) == 0) {
        http_reply_bytes(reply, "text/plain; version=0.0.4; charset=utf-8", text, size);
        return;
    }
    free(text);
    http_reply_problem(reply, 500, "out of memory for the metrics");
}
