/* The calls that describe the daemon. None of them waits for a worker. */
#include <string.h>

#include "api/api.h"

static void add_devices(cJSON *info, const pool *workers)
{
    cJSON *devices = cJSON_AddArrayToObject(info, "devices");
    for (size_t i = 0; devices && i < workers->size; i++) {
        const supervisor *each = &workers->supervisors[i];
        unsigned starts = each->starts;
        cJSON *device = cJSON_CreateObject();
        cJSON_AddNumberToObject(device, "index", each->setup.device.index);
        cJSON_AddStringToObject(device, "id", each->setup.device.id);
        cJSON_AddStringToObject(device, "name", each->setup.device.name);
        cJSON_AddStringToObject(device, "version", each->setup.device.version);
        cJSON_AddBoolToObject(device, "software", each->setup.device.software);
        cJSON_AddStringToObject(device, "state", worker_state_name(supervisor_state(each)));
        cJSON_AddNumberToObject(device, "restarts", starts ? starts - 1 : 0);
        cJSON_AddItemToArray(devices, device);
    }
}

void api_info(void *user, http_call *call, http_reply *reply)
{
    (void)call;
    const api *service = user;
    cJSON *info = cJSON_CreateObject();
    cJSON_AddStringToObject(info, "version", GLISK_VERSION);
    add_devices(info, service->workers);
    cJSON *limits = cJSON_AddObjectToObject(info, "limits");
    glisk_limit limit;
    for (size_t i = 0; glisk_limits_get(&service->limits, i, &limit); i++)
        cJSON_AddNumberToObject(limits, limit.name, (double)limit.value);
    cJSON_AddNumberToObject(info, "queue", (double)service->given->queue);
    cJSON_AddNumberToObject(info, "timeout", service->given->timeout);
    cJSON_AddNumberToObject(info, "requests", (double)service->workers->slots_taken);
    cJSON_AddNumberToObject(info, "sweeps", (double)service->sweeps);
    cJSON_AddNumberToObject(info, "reference_seconds", service->given->reference_seconds);
    http_reply_json(reply, info);
}

void api_schema(void *user, http_call *call, http_reply *reply)
{
    (void)user, (void)call;
    http_reply_text(reply, "application/json", glisk_request_schema());
}

void api_health(void *user, http_call *call, http_reply *reply)
{
    (void)user, (void)call;
    http_reply_text(reply, "application/json", strdup("{\"status\":\"alive\"}"));
}

bool api_is_ready(const api *service)
{
    for (size_t i = 0; !service->server.stopping && i < service->workers->size; i++) {
        worker_state state = supervisor_state(&service->workers->supervisors[i]);
        if (state == WORKER_IDLE || state == WORKER_BUSY)
            return true;
    }
    return false;
}

void api_readiness(void *user, http_call *call, http_reply *reply)
{
    (void)call;
    const api *service = user;
    if (api_is_ready(service))
        http_reply_text(reply, "application/json", strdup("{\"status\":\"ready\"}"));
    else if (service->server.stopping)
        http_reply_problem(reply, 503, "the daemon is draining");
    else
        http_reply_problem(reply, 503, "no worker can render: %zu starting, %zu stalled, %zu failed",
                           pool_count(service->workers, WORKER_STARTING), pool_count(service->workers, WORKER_STALLED),
                           pool_count(service->workers, WORKER_FAILED));
}

bool api_refuse_if_starting(const api *service, http_reply *reply)
{
    for (size_t i = 0; i < service->workers->size; i++)
        if (service->workers->supervisors[i].starts > 0)
            return false;
    http_reply_problem(reply, 503, "the daemon is starting; try again shortly");
    return true;
}
