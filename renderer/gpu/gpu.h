/* One device, and the few verbs that passes need of it.
 *
 * Failure is sticky. The first error or cancellation is kept, and every later call does nothing, so a pass is
 * straight-line code and the pipeline asks gpu_ok() before it stores a result. */
#ifndef GLISK_GPU_GPU_H
#define GLISK_GPU_GPU_H

#include <glad/gl.h>

#include "glisk/renderer.h"
#include "gpu/context.h"
#include "gpu/timeline.h"

typedef struct program program;
typedef struct pooled_texture pooled_texture;

enum { GPU_REPORTS = 1024 };

typedef struct {
    gl_context context;
    glisk_device device;
    glisk_error error;
    glisk_progress progress;
    timeline queue;
    GLuint framebuffer, vertex_array;
    int max_texture_size, max_table_size;
    size_t own_bytes; /* of memory apart from the host's, that was free at the start; 0 if the driver does not tell */

    unsigned first_runs;    /* how many programs have run, and so been compiled */
    char common_macros[64]; /* that every program gets for now, between commas */
    program *programs, *current, *sampler_reset;
    GLuint no_groups; /* an indirect dispatch of nothing */
    pooled_texture *in_use, *idle;
    bool pool_grew;                        /* since its last trim */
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

/* Ends a slice of work with a stamp of the timeline, then looks for a GL error, a lost context or a wish to cancel. It
 * waits only if too much is queued. program_use() calls it when one is due. */
void gpu_end_slice(gpu *g, double *account, double *reached_at);

/* Looks for the same, and does nothing else. */
void gpu_check(gpu *g);

/* Waits until the device has nothing left to do, and looks. That idles a GPU, so a warm request may do it, or read a
 * texture back at once, only three times (docs/internals/frame.md). */
void gpu_wait(gpu *g);

/* The same, but without a wait if the device is known to have finished. */
void gpu_settle(gpu *g);

/* Zeroed host memory that the caller frees, or NULL with the failure recorded. */
void *gpu_host_memory(gpu *g, size_t count, size_t size);

#endif
