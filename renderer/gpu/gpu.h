/* One device, and the few verbs that passes need of it.
 *
 * Failure is sticky. The first error or cancellation is kept, and every later call does nothing, so a pass is
 * straight-line code and the pipeline asks gpu_ok() before it stores a result. */
#ifndef GLISK_GPU_GPU_H
#define GLISK_GPU_GPU_H

#include <glad/gl.h>

#include "glisk/renderer.h"
#include "gpu/context.h"

typedef struct program program;
typedef struct pooled_texture pooled_texture;

enum { GPU_REPORTS = 1024 };

typedef struct {
    gl_context context;
    glisk_device device;
    glisk_error error;
    glisk_progress progress;
    GLuint framebuffer, vertex_array;
    int max_texture_size;
    size_t own_bytes; /* of memory apart from the host's, that was free at the start; 0 if the driver does not tell */

    unsigned first_runs;    /* how many programs have run, and so been compiled */
    char common_macros[64]; /* that every program gets for now, between commas */
    program *programs, *current, *sampler_reset;
    uint64_t threads_queued; /* by all dispatches so far, at most */
    GLuint no_groups;        /* an indirect dispatch of nothing */
    pooled_texture *in_use, *idle;
    size_t texture_objects, texture_bytes; /* of all that exist, buffers included */

    uint32_t lists_made;              /* of tiles, on the device */
    GLuint report_buffer;             /* a ring of words, in which it tells of each */
    const volatile uint32_t *reports; /* that, as the host sees it */
} gpu;

bool gpu_open(gpu *g, int device, glisk_error *error);
void gpu_close(gpu *g);

/* Brackets a request: forgets the last failure, and afterwards frees the textures that it had no use for. */
void gpu_begin(gpu *g, const glisk_progress *progress);
bool gpu_end(gpu *g, glisk_error *error);

bool gpu_ok(const gpu *g);

/* Ends a slice of work: waits for the device, then looks for a GL error, a lost context or a wish to cancel. */
void gpu_wait(gpu *g);

/* Zeroed host memory that the caller frees, or NULL with the failure recorded. */
void *gpu_host_memory(gpu *g, size_t count, size_t size);

#endif
