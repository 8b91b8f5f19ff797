/* Keeps a command from writing over what it reads. */
#ifndef GLISK_CLI_INPUTS_H
#define GLISK_CLI_INPUTS_H

#include "cli/files.h"
#include "cli/options.h"
#include "glisk/inputs.h"

/* Starts with the files that the command line names. The caller calls glisk_inputs_release, also on failure. */
bool inputs_begin(const options *given, glisk_inputs *inputs, glisk_error *error);

/* Fails if `path` is one of the inputs. */
bool inputs_check_output(const glisk_inputs *inputs, const char *path, glisk_error *error);

/* Fails if one of the files is an input, or two of them are the same. */
bool inputs_check_outputs(const glisk_inputs *inputs, const output_file *files, size_t count, glisk_error *error);

#endif
