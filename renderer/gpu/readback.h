/* Brings textures back to the host. A readback that is queued early shares the next wait for the device, whatever that
 * is for. */
#ifndef GLISK_GPU_READBACK_H
#define GLISK_GPU_READBACK_H

#include "gpu/texture.h"

/* One that is all zero yields NULL. */
typedef struct {
    texture_set staging;
    const void *mapped;
    size_t bytes;
    unsigned drains; /* of the device's queue, before it */
} readback;

/* Queues a copy of what texture_read() would give, or of a whole table. The source may be released at once. */
readback readback_begin(gpu *g, texture source, GLenum type);

/* Must follow, also after a failure. Waits unless the host has done so since, and returns memory that the caller frees.
 */
void *readback_end(gpu *g, readback *queued);

#endif
