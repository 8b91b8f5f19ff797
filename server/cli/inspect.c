/* `glisk inspect`: what a request or a model holds, as JSON. */
#include <string.h>

#include "cli/commands.h"
#include "cli/task.h"

static bool names_model(const char *operand)
{
    return file_has_extension(operand, ".gltf") || file_has_extension(operand, ".glb") ||
           file_has_extension(operand, ".zip") || strncasecmp(operand, "sha256:", strlen("sha256:")) == 0;
}

static char *inspect(task *work, glisk_error *error)
{
    size_t size;
    if (work->given->server)
        return task_send(work, "/v1/inspect", NULL, &size, error);
    return task_open(work, error) ? glisk_renderer_inspect(work->renderer, work->request, error) : NULL;
}

int command_inspect(const options *given)
{
    const char *fault = task_usage_fault(given);
    if (fault)
        return status_of_usage("inspect", fault);
    glisk_error error = {0};
    task work;
    bool loaded = (names_model(given->operands.items[0]) ? task_load_model : task_load)(given, &work, &error);
    char *text = loaded ? inspect(&work, &error) : NULL;
    task_release(&work);
    return status_of_text(given, text, &error);
}
