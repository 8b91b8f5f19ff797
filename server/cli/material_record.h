/* Tells the files that `glisk material` wrote from those that a user wrote or edited. A hidden file beside them holds
 * the id of each as it was written. */
#ifndef GLISK_CLI_MATERIAL_RECORD_H
#define GLISK_CLI_MATERIAL_RECORD_H

#include "common/files.h"

#define MATERIAL_RECORD ".glisk-material"

/* The text of the record for these files, which the caller frees; NULL when out of memory. */
char *material_record_make(const output_file *files, size_t count);

/* Fails if writing one of the files would lose content that is neither the new one nor in the record at `path`. */
bool material_record_check(const char *path, const output_file *files, size_t count, glisk_error *error);

#endif
