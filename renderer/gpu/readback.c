#include "gpu/readback.h"

#include <string.h>

readback readback_begin(gpu *g, texture source, GLenum type)
{
    texture_mark mark = textures_mark(g);
    readback queued = {.bytes = texture_bytes(source)};
    GLuint buffer = staging_buffer_create(g, queued.bytes, &queued.mapped);
    textures_keep(g, mark, &queued.staging);
    if (!gpu_ok(g))
        return queued;
    if (source.buffer) {
        glCopyNamedBufferSubData(source.buffer, buffer, 0, 0, (GLsizeiptr)queued.bytes);
    } else {
        glBindBuffer(GL_PIXEL_PACK_BUFFER, buffer);
        texture_pack(source, type, NULL);
        glBindBuffer(GL_PIXEL_PACK_BUFFER, 0);
    }
    queued.drains = g->queue.drains;
    return queued;
}

void *readback_end(gpu *g, readback *queued)
{
    if (queued->mapped && gpu_ok(g) && queued->drains == g->queue.drains)
        gpu_wait(g);
    void *copy = queued->mapped ? gpu_host_memory(g, queued->bytes, 1) : NULL;
    if (copy)
        memcpy(copy, queued->mapped, queued->bytes);
    texture_set_release(g, &queued->staging);
    *queued = (readback){0};
    return copy;
}
