/* `glisk bake`: one probe of a request, as an EXR. */
#include <stdlib.h>

#include "cli/commands.h"
#include "cli/task.h"
#include "common/files.h"

static bool bake(task *work, uint8_t **file, size_t *size, glisk_error *error)
{
    const char *probe = work->given->probe;
    if (!work->given->server)
        return task_open(work, error) &&
               glisk_renderer_bake(work->renderer, work->request, probe, NULL, file, size, error);
    *file = (uint8_t *)task_send(work, "/v1/bake", probe, size, error);
    return *file && (glisk_format_of_bytes(*file, *size) == glisk_format_describe(GLISK_FORMAT_EXR) ||
                     glisk_error_set(error, GLISK_ERROR_IO, NULL, "the server's answer is not an EXR file"));
}

int command_bake(const options *given)
{
    const char *fault = !given->probe    ? "name the probe with --probe NAME"
                        : !given->output ? "name the file with -o OUT.exr"
                                         : task_usage_fault(given);
    if (fault)
        return status_of_usage("bake", fault);
    glisk_error error = {0};
    task work = {0};
    uint8_t *bytes = NULL;
    output_file file = {0};
    snprintf(file.path, sizeof file.path, "%s", given->output);
    bool ok = file_check_writable(given->output, &error) && task_load(given, &work, &error) &&
              task_list_inputs(&work, &error) && inputs_check_output(&work.inputs, given->output, &error) &&
              bake(&work, &bytes, &file.size, &error);
    file.bytes = bytes;
    ok = ok && files_write(NULL, &file, 1, &error);
    free(bytes);
    task_release(&work);
    return ok ? STATUS_DONE : status_of_error(given, &error);
}
