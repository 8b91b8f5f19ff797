#include "gpu/gpu.h"

#include <stdlib.h>
#include <string.h>

#include "gpu/program.h"
#include "gpu/texture.h"

static bool has_extension(const char *name)
{
    GLint count = 0;
    glGetIntegerv(GL_NUM_EXTENSIONS, &count);
    for (GLint i = 0; i < count; i++)
        if (strcmp((const char *)glGetStringi(GL_EXTENSIONS, (GLuint)i), name) == 0)
            return true;
    return false;
}

/* Both extensions count in KiB. ATI's gives four numbers, of which the first is all that is free. */
static size_t free_video_memory(void)
{
    enum { GPU_MEMORY_INFO_CURRENT_AVAILABLE_VIDMEM_NVX = 0x9049, TEXTURE_FREE_MEMORY_ATI = 0x87FC };
    GLint kibibytes[4] = {0};
    if (has_extension("GL_NVX_gpu_memory_info"))
        glGetIntegerv(GPU_MEMORY_INFO_CURRENT_AVAILABLE_VIDMEM_NVX, kibibytes);
    else if (has_extension("GL_ATI_meminfo"))
        glGetIntegerv(TEXTURE_FREE_MEMORY_ATI, kibibytes);
    return kibibytes[0] > 0 ? (size_t)kibibytes[0] << 10 : 0;
}

static bool reports_create(gpu *g, glisk_error *error)
{
    static const uint32_t none[GPU_REPORTS];
    const GLbitfield access = GL_MAP_READ_BIT | GL_MAP_PERSISTENT_BIT | GL_MAP_COHERENT_BIT;
    glCreateBuffers(1, &g->report_buffer);
    glNamedBufferStorage(g->report_buffer, sizeof none, none, access | GL_CLIENT_STORAGE_BIT);
    g->reports = glMapNamedBufferRange(g->report_buffer, 0, sizeof none, access);
    return g->reports || glisk_error_set(error, GLISK_ERROR_DEVICE, NULL, "%s cannot map a buffer", g->device.name);
}

bool gpu_open(gpu *g, int device, glisk_error *error)
{
    *g = (gpu){0};
    if (!context_open(device, &g->context, &g->device, error))
        return false;
    glGetIntegerv(GL_MAX_TEXTURE_SIZE, &g->max_texture_size);
    glGetIntegerv(GL_MAX_TEXTURE_BUFFER_SIZE, &g->max_table_size);
    g->own_bytes = g->device.software ? 0 : free_video_memory();
    glCreateFramebuffers(1, &g->framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, g->framebuffer);
    glCreateVertexArrays(1, &g->vertex_array);
    glBindVertexArray(g->vertex_array);
    glEnable(GL_TEXTURE_CUBE_MAP_SEAMLESS);
    /* Reversed depth: 1 is nearest. In floats that keeps its precision at any scale. */
    glClipControl(GL_LOWER_LEFT, GL_ZERO_TO_ONE);
    glEnable(GL_DEPTH_TEST);
    glDepthFunc(GL_GREATER);
    timeline_open(&g->queue, g->device.software);
    return reports_create(g, error);
}

void gpu_close(gpu *g)
{
    programs_destroy(g);
    textures_destroy(g);
    timeline_close(&g->queue);
    if (g->report_buffer)
        glDeleteBuffers(1, &g->report_buffer);
    context_close(&g->context);
}

void gpu_begin(gpu *g, const glisk_progress *progress)
{
    g->error.code = GLISK_OK;
    g->progress = progress ? *progress : (glisk_progress){0};
    timeline_begin(&g->queue);
}

bool gpu_end(gpu *g, glisk_error *error)
{
    g->progress = (glisk_progress){0};
    gpu_settle(g);
    textures_release(g, NULL);
    textures_trim(g, g->error.code == GLISK_ERROR_MEMORY);
    if (!gpu_ok(g))
        *error = g->error;
    return gpu_ok(g);
}

bool gpu_ok(const gpu *g)
{
    return g->error.code == GLISK_OK;
}

void gpu_check(gpu *g)
{
    GLenum problem = glGetError();
    if (glGetGraphicsResetStatus() != GL_NO_ERROR)
        glisk_error_set(&g->error, GLISK_ERROR_DEVICE, NULL, "the context on %s was lost", g->device.name);
    if (!gpu_ok(g))
        return;
    if (problem == GL_OUT_OF_MEMORY)
        glisk_error_set(&g->error, GLISK_ERROR_MEMORY, NULL, "%s is out of memory", g->device.name);
    else if (problem != GL_NO_ERROR)
        glisk_error_set(&g->error, GLISK_ERROR_DEVICE, NULL, "OpenGL error 0x%x on %s", problem, g->device.name);
    else if (g->progress.keep_going && !g->progress.keep_going(g->progress.user))
        glisk_error_set(&g->error, GLISK_ERROR_CANCELLED, NULL, "the render was cancelled");
}

void gpu_wait(gpu *g)
{
    timeline_finish(&g->queue);
    gpu_check(g);
}

void gpu_settle(gpu *g)
{
    if (timeline_idle(&g->queue))
        gpu_check(g);
    else
        gpu_wait(g);
}

void gpu_end_slice(gpu *g, double *account, double *reached_at)
{
    timeline_stamp(&g->queue, account, reached_at);
    if (timeline_backlogged(&g->queue))
        gpu_wait(g);
    else
        gpu_check(g);
}

void *gpu_host_memory(gpu *g, size_t count, size_t size)
{
    if (!gpu_ok(g))
        return NULL;
    void *memory = calloc(count ? count : 1, size);
    if (!memory)
        glisk_error_set(&g->error, GLISK_ERROR_MEMORY, NULL, "out of memory");
    return memory;
}
