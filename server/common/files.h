/* Reading and writing the files that a command names, and never over one that it reads. The path "-" is standard input
 * or output. */
#ifndef GLISK_COMMON_FILES_H
#define GLISK_COMMON_FILES_H

#include <cJSON.h>
#include <limits.h>

#include "glisk/inputs.h"

typedef struct {
    char path[PATH_MAX];
    const void *bytes;
    size_t size;
} output_file;

/* Returns the content with a terminator, for the caller to free. It stops soon after `most` bytes, so a `*size` above
 * that means that the file is too long. */
char *file_read(const char *path, uint64_t most, size_t *size, glisk_error *error);

/* NULL if it cannot be read or parsed. */
cJSON *file_read_json(const char *path, uint64_t most);

/* Writes the folder that holds `path`. */
void file_folder(const char *path, char folder[PATH_MAX]);

/* Makes the folder and those above it, unless they are there. */
bool file_make_folder(const char *path, glisk_error *error);

/* In any letter case. */
bool file_has_extension(const char *path, const char *extension);

/* Finds the usual reasons why a file cannot be written, before the work of making its content. */
bool file_check_writable(const char *path, glisk_error *error);

/* Whether both name one regular file, or one place where there is none yet. */
bool file_same(const char *a, const char *b);

/* Writes every file beside its place, and only then renames them, so that a full disk leaves neither half a file nor a
 * damaged older one. With `scratch`, a folder on the same file system, they are first written there. */
bool files_write(const char *scratch, const output_file *files, size_t count, glisk_error *error);

/* Passes over NULL, and a file that is not there. */
bool inputs_add_path(glisk_inputs *inputs, const char *path, glisk_error *error);

/* Fails if `path` is one of the inputs. */
bool inputs_check_output(const glisk_inputs *inputs, const char *path, glisk_error *error);

/* Fails if one of the files is an input, or two of them are the same. */
bool inputs_check_outputs(const glisk_inputs *inputs, const output_file *files, size_t count, glisk_error *error);

#endif
