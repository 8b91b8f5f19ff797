/* Where a sweep's lines come from: workers of this process, or a daemon. */
#ifndef GLISK_CLI_SWEEP_SOURCE_H
#define GLISK_CLI_SWEEP_SOURCE_H

#include "client/client.h"
#include "glisk/sweep_file.h"

typedef struct {
    const options *given;
    const char *folder; /* where relative paths start */
    const glisk_sweep_file *file;
    const uint64_t *indices; /* the points to render; NULL for those that the file asks for */
    size_t index_count;
    bool add_error_maps;
    line_reader lines;
} sweep_order;

/* Gives each line to the reader, with paths where a daemon wrote ids. True if the lines came to an end, even early. */
bool sweep_source_run(const sweep_order *order, glisk_error *error);

#endif
