#ifndef GLISK_COMMON_ERROR_H
#define GLISK_COMMON_ERROR_H

#include <stddef.h>

#include "glisk/error.h"

static inline bool fail_memory(glisk_error *error)
{
    glisk_error_set(error, GLISK_ERROR_MEMORY, NULL, "out of memory");
    return false;
}

/* Passes on what an allocation returned, and fills `error` if that is NULL. */
static inline void *allocated(void *memory, glisk_error *error)
{
    if (!memory)
        fail_memory(error);
    return memory;
}

#endif
