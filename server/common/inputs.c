#include "common/inputs.h"

#include <string.h>
#include <unistd.h>

static bool look_up(const char *path, int standard, struct stat *status)
{
    return (strcmp(path, "-") == 0 ? fstat(standard, status) : stat(path, status)) == 0;
}

bool inputs_add_path(glisk_inputs *inputs, const char *path, glisk_error *error)
{
    struct stat status;
    return !path || !look_up(path, STDIN_FILENO, &status) || glisk_inputs_add(inputs, path, &status, error);
}

bool inputs_check_output(const glisk_inputs *inputs, const char *path, glisk_error *error)
{
    struct stat status;
    const char *input = look_up(path, STDOUT_FILENO, &status) ? glisk_inputs_find(inputs, &status) : NULL;
    return !input || glisk_error_set(error, GLISK_ERROR_IO, NULL,
                                     "writing %s would overwrite the input \"%s\"; choose another output", path, input);
}

bool inputs_check_outputs(const glisk_inputs *inputs, const output_file *files, size_t count, glisk_error *error)
{
    for (size_t i = 0; i < count; i++) {
        if (!inputs_check_output(inputs, files[i].path, error))
            return false;
        for (size_t k = 0; k < i; k++)
            if (file_same(files[k].path, files[i].path))
                return glisk_error_set(error, GLISK_ERROR_IO, NULL, "the outputs %s and %s are the same file",
                                       files[k].path, files[i].path);
    }
    return true;
}
