#include "cli/task.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "client/supply.h"
#include "common/error.h"
#include "glisk/memory.h"

bool inputs_begin(const options *given, glisk_inputs *inputs, glisk_error *error)
{
    *inputs = (glisk_inputs){.data_dir = given->server ? NULL : given->data_dir};
    return inputs_add_path(inputs, given->operands.items[0], error) &&
           inputs_add_path(inputs, given->suffixes, error) && inputs_add_path(inputs, given->token_file, error);
}

const char *task_usage_fault(const options *given)
{
    const char *request = given->operands.items[0];
    if ((given->output && file_same(request, given->output)) || (given->stats && file_same(request, given->stats)))
        return operand_is_model(request) ? "the output would overwrite the model"
                                         : "the output would overwrite the request";
    for (size_t i = 0; i < given->assignments.count; i++)
        if (given->assignments.items[i][0] != '/' || !strchr(given->assignments.items[i], '='))
            return "--set takes /pointer=value, such as /output/width=640";
    return NULL;
}

bool task_edit(task *work, const text_list *assignments, glisk_error *error)
{
    if (assignments->count == 0)
        return true;
    char *edited =
        glisk_request_edit(work->text, work->size, assignments->items, assignments->count, &work->given->limits, error);
    free(work->text);
    work->text = edited;
    work->size = edited ? strlen(edited) : 0;
    return edited != NULL;
}

bool task_load(const options *given, task *work, glisk_error *error)
{
    *work = (task){.given = given};
    file_folder(given->operands.items[0], work->folder);
    work->text = file_read(given->operands.items[0], given->limits.body_bytes, &work->size, error);
    if (work->text && work->size > given->limits.body_bytes)
        return glisk_error_set(error, GLISK_ERROR_TOO_LARGE, NULL,
                               "the file is over the limit body_bytes, which is %" PRIu64, given->limits.body_bytes);
    return work->text && task_edit(work, &given->assignments, error);
}

bool task_load_any(const options *given, model_setting setting, task *work, glisk_error *error)
{
    const char *model = given->operands.items[0];
    if (!operand_is_model(model))
        return task_load(given, work, error);
    *work = (task){.given = given, .text = model_request(basename(model), setting)};
    file_folder(model, work->folder);
    if (!work->text)
        return fail_memory(error);
    work->size = strlen(work->text);
    return task_edit(work, &given->assignments, error);
}

bool task_list_inputs(task *work, glisk_error *error)
{
    return inputs_begin(work->given, &work->inputs, error) &&
           glisk_inputs_add_request(&work->inputs, work->folder, work->text, work->size, &work->given->limits, error);
}

bool task_open(task *work, glisk_error *error)
{
    const options *given = work->given;
    double began = clock_ms();
    work->request = glisk_request_parse(work->text, work->size, &given->limits, error);
    work->parse_ms = clock_ms() - began;
    device_set found, chosen;
    if (!work->request || !glisk_device_list(found.devices, &found.count, error) ||
        !devices_choose(&found, &given->devices, &chosen, error))
        return false;
    glisk_renderer_desc desc = {.device = chosen.devices[0].index,
                                .library = work->folder,
                                .data_dir = given->data_dir,
                                .trusted_paths = true,
                                .limits = given->limits};
    work->renderer = glisk_renderer_create(&desc, error);
    glisk_memory_confine(given->limits.memory_bytes);
    return work->renderer != NULL;
}

static char *converse(supplier *remote, client_call call, size_t *size, glisk_error *error)
{
    call.body = glisk_bundle_request(remote->bundle);
    call.size = strlen(call.body);
    char *answer = supply_send(remote, &call, size, error);
    if (!answer)
        return NULL;
    supply_warn_of_absent(remote->bundle);
    if (*answer != '{')
        return answer;
    char *restored = allocated(supply_restore_paths(remote->bundle, answer, true, size), error);
    free(answer);
    return restored;
}

char *task_send(const task *work, const char *path, const char *probe, size_t *size, glisk_error *error)
{
    const options *given = work->given;
    /* Any value of --set may be a path; one that is no asset's is never looked at. */
    const char **typed = allocated(calloc(given->assignments.count + 1, sizeof *typed), error);
    for (size_t i = 0; typed && i < given->assignments.count; i++)
        typed[i] = strchr(given->assignments.items[i], '=') + 1;
    glisk_bundle_desc desc = client_bundle_desc(given, work->folder);
    desc.typed_paths = typed;
    desc.typed_path_count = given->assignments.count;
    supplier remote = {.server = typed ? client_open(given, error) : NULL};
    remote.bundle = remote.server ? glisk_bundle_create(&desc, work->text, work->size, error) : NULL;
    client_call call = {.path = path, .parameter = "probe", .argument = probe};
    char *answer = remote.bundle ? converse(&remote, call, size, error) : NULL;
    glisk_bundle_destroy(&remote.bundle);
    supply_end(&remote);
    free(typed);
    return answer;
}

void task_release(task *work)
{
    glisk_renderer_destroy(&work->renderer);
    glisk_request_destroy(&work->request);
    glisk_inputs_release(&work->inputs);
    free(work->text);
    work->text = NULL;
}
