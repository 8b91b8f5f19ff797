/* `glisk inspect`: what a request or a model holds, as JSON. */
#include "cli/commands.h"
#include "cli/task.h"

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
    bool loaded = task_load_any(given, MODEL_ALONE, &work, &error);
    char *text = loaded ? inspect(&work, &error) : NULL;
    task_release(&work);
    return status_of_text(given, text, &error);
}
