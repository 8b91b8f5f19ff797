/* A task on a daemon: send the request, upload what the answer lists as missing, and send it again. */
#include <stdlib.h>
#include <string.h>

#include "cli/task.h"
#include "client/supply.h"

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
    char *restored = supply_restore_paths(remote->bundle, answer, true, size);
    free(answer);
    if (!restored)
        glisk_error_set(error, GLISK_ERROR_MEMORY, NULL, "out of memory");
    return restored;
}

/* Any of them may be a path; one that is no asset's is never looked at. */
static const char **typed_values(const text_list *assignments, size_t *count)
{
    const char **values = calloc(assignments->count + 1, sizeof *values);
    for (*count = 0; values && *count < assignments->count; ++*count)
        values[*count] = strchr(assignments->items[*count], '=') + 1;
    return values;
}

char *task_send(const task *work, const char *path, const char *probe, size_t *size, glisk_error *error)
{
    const options *given = work->given;
    glisk_bundle_desc desc = {.folder = work->folder,
                              .more_folders = given->upload_folders.items,
                              .more_folder_count = given->upload_folders.count,
                              .limits = given->limits};
    const char **typed = typed_values(&given->assignments, &desc.typed_path_count);
    desc.typed_paths = typed;
    supplier remote = {0};
    if (!typed)
        glisk_error_set(error, GLISK_ERROR_MEMORY, NULL, "out of memory");
    else
        remote.server = client_open(given, error);
    remote.bundle = remote.server ? glisk_bundle_create(&desc, work->text, work->size, error) : NULL;
    client_call call = {.path = path, .parameter = "probe", .argument = probe};
    char *answer = remote.bundle ? converse(&remote, call, size, error) : NULL;
    glisk_bundle_destroy(&remote.bundle);
    supply_end(&remote);
    free(typed);
    return answer;
}
