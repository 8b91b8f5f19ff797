/* The local files that a command reads, known by device and inode, so that it writes over none under any name. A file
 * that is absent or malformed is passed over, since whoever reads it says so. Adding fails only when out of memory. */
#ifndef GLISK_INPUTS_H
#define GLISK_INPUTS_H

#include <sys/stat.h>

#include "glisk/request.h"

typedef struct {
    char *name; /* as it was given */
    dev_t device;
    ino_t inode;
} glisk_input;

/* Starts zeroed. */
typedef struct {
    glisk_input *files;
    size_t count;
    const char *data_dir; /* if set, the stored assets that are named count too */
} glisk_inputs;

bool glisk_inputs_add(glisk_inputs *inputs, const char *name, const struct stat *status, glisk_error *error);

/* What a request names, with its models' side files and its material files' maps. Paths start in `folder`. */
bool glisk_inputs_add_request(glisk_inputs *inputs, const char *folder, const char *json, size_t size,
                              const glisk_limits *limits, glisk_error *error);

/* The images of the texture set in `folder`. */
bool glisk_inputs_add_texture_set(glisk_inputs *inputs, const char *folder, const glisk_limits *limits,
                                  glisk_error *error);

/* The name of the input that is this file, or NULL. */
const char *glisk_inputs_find(const glisk_inputs *inputs, const struct stat *status);

void glisk_inputs_release(glisk_inputs *inputs);

#endif
