/* Keeps a command from writing over what it reads. */
#ifndef GLISK_COMMON_INPUTS_H
#define GLISK_COMMON_INPUTS_H

#include "common/files.h"
#include "glisk/inputs.h"

/* Passes over NULL, and a file that is not there. */
bool inputs_add_path(glisk_inputs *inputs, const char *path, glisk_error *error);

/* Fails if `path` is one of the inputs. */
bool inputs_check_output(const glisk_inputs *inputs, const char *path, glisk_error *error);

/* Fails if one of the files is an input, or two of them are the same. */
bool inputs_check_outputs(const glisk_inputs *inputs, const output_file *files, size_t count, glisk_error *error);

#endif
