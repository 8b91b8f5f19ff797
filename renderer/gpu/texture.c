#include "gpu/texture.h"

#include <stdlib.h>

#include "base/memory.h"

struct pooled_texture {
    pooled_texture *next;
    texture handle;
    size_t bytes;
    const void *mapped; /* of a staging buffer, which has no texture */
    bool reusable;      /* worth keeping idle: a driver allocates slowly, and llvmpipe pays page faults */
    int idle_trims;     /* since its last use */
};

static size_t texel_bytes(GLenum format)
{
    switch (format) {
    case GL_RGBA32F:
    case GL_RGBA32UI:
        return 16;
    case GL_RGB32F:
    case GL_RGB32UI:
        return 12;
    case GL_RG32UI:
    case GL_RGBA16:
        return 8;
    case GL_R16:
        return 2;
    default:
        return 4;
    }
}

static size_t objects_of(const pooled_texture *entry)
{
    return (size_t)(entry->handle.id != 0) + (entry->handle.buffer != 0);
}

static void destroy(gpu *g, pooled_texture *entry)
{
    g->texture_objects -= objects_of(entry);
    g->texture_bytes -= entry->bytes;
    glDeleteTextures(1, &entry->handle.id);
    glDeleteBuffers(1, &entry->handle.buffer);
    free(entry);
}

static void push(pooled_texture **list, pooled_texture *entry)
{
    entry->next = *list;
    *list = entry;
}

static pooled_texture *pop(pooled_texture **list)
{
    pooled_texture *entry = *list;
    *list = entry->next;
    return entry;
}

/* A software device's textures are host memory. Mesa survives failing to allocate one, but its compiler aborts when it
 * cannot allocate, so they leave it some. */
static void make_room(gpu *g, size_t bytes)
{
    enum { COMPILER_BYTES = 64 << 20, WORTH_ASKING_BYTES = 64 << 10 };
    if (!gpu_ok(g) || !g->device.software || bytes < WORTH_ASKING_BYTES || memory_has_room(bytes + COMPILER_BYTES))
        return;
    textures_trim(g, true);
    if (!memory_has_room(bytes + COMPILER_BYTES))
        glisk_error_set(&g->error, GLISK_ERROR_MEMORY, NULL, "%s is out of memory", g->device.name);
}

static pooled_texture *add_entry(gpu *g, texture shape, size_t bytes)
{
    make_room(g, bytes);
    pooled_texture *entry = gpu_host_memory(g, 1, sizeof *entry);
    if (!entry)
        return NULL;
    entry->handle = shape;
    entry->bytes = bytes;
    g->texture_bytes += bytes;
    g->pool_grew = true;
    push(&g->in_use, entry);
    return entry;
}

static pooled_texture *make(gpu *g, GLenum target, texture shape, size_t texels)
{
    if (gpu_ok(g) && (shape.width > g->max_texture_size || shape.height > g->max_texture_size))
        glisk_error_set(&g->error, GLISK_ERROR_TOO_LARGE, NULL,
                        "this needs a texture of %d by %d, and %s allows %d a side", shape.width, shape.height,
                        g->device.name, g->max_texture_size);
    pooled_texture *entry = add_entry(g, shape, texels * texel_bytes(shape.format));
    if (!entry)
        return NULL;
    glCreateTextures(target, 1, &entry->handle.id);
    g->texture_objects += objects_of(entry);
    return entry;
}

static void set_sampling(GLuint id, GLint minify, GLint magnify, GLint across)
{
    glTextureParameteri(id, GL_TEXTURE_MIN_FILTER, minify);
    glTextureParameteri(id, GL_TEXTURE_MAG_FILTER, magnify);
    glTextureParameteri(id, GL_TEXTURE_WRAP_S, across);
    glTextureParameteri(id, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
}

/* llvmpipe compiles a shader again for each mix of sides that are powers of two, so none is. */
static int stored_side(const gpu *g, int side)
{
    while ((side & (side - 1)) == 0 && side < g->max_texture_size)
        side++;
    return side;
}

texture texture_create(gpu *g, GLenum format, int width, int height)
{
    for (pooled_texture **at = &g->idle; *at; at = &(*at)->next) {
        texture found = (*at)->handle;
        if (!found.buffer && found.format == format && found.width == width && found.height == height) {
            push(&g->in_use, pop(at));
            return found;
        }
    }
    texture shape = {.format = format, .width = width, .height = height};
    pooled_texture *entry = make(g, GL_TEXTURE_2D, shape, (size_t)width * height);
    if (!entry)
        return shape;
    glTextureStorage2D(entry->handle.id, 1, format, stored_side(g, width), stored_side(g, height));
    GLint filter = format == GL_RGBA32F ? GL_LINEAR : GL_NEAREST;
    set_sampling(entry->handle.id, filter, filter, GL_CLAMP_TO_EDGE);
    gpu_check(g);
    entry->reusable = gpu_ok(g);
    return entry->handle;
}

void texture_clear(gpu *g, texture target)
{
    if (gpu_ok(g))
        glClearTexImage(target.id, 0,
                        target.format == GL_RGBA32UI || target.format == GL_R32UI ? GL_RGBA_INTEGER : GL_RGBA,
                        GL_UNSIGNED_BYTE, NULL);
}

void texture_copy(gpu *g, texture from, texture to)
{
    if (gpu_ok(g))
        glCopyImageSubData(from.id, GL_TEXTURE_2D, 0, 0, 0, 0, to.id, GL_TEXTURE_2D, 0, 0, 0, 0, from.width,
                           from.height, 1);
}

texture texture_create_zeroed(gpu *g, GLenum format, int width, int height)
{
    texture made = texture_create(g, format, width, height);
    texture_clear(g, made);
    return made;
}

texture texture_create_map(gpu *g, int width, int height, const float *rgb)
{
    texture shape = {.format = GL_RGBA32F, .width = width, .height = height};
    pooled_texture *entry = make(g, GL_TEXTURE_2D, shape, (size_t)width * height);
    if (!entry)
        return shape;
    glTextureStorage2D(entry->handle.id, 1, shape.format, width, height);
    glTextureSubImage2D(entry->handle.id, 0, 0, 0, width, height, GL_RGB, GL_FLOAT, rgb);
    set_sampling(entry->handle.id, GL_LINEAR, GL_LINEAR, GL_REPEAT);
    gpu_check(g);
    return entry->handle;
}

texture texture_create_cube(gpu *g, int size, int levels)
{
    texture shape = {.format = GL_RGBA32F, .width = size, .height = size};
    pooled_texture *entry = make(g, GL_TEXTURE_CUBE_MAP, shape, (size_t)size * size * 8);
    if (!entry)
        return shape;
    glTextureStorage2D(entry->handle.id, levels, shape.format, size, size);
    set_sampling(entry->handle.id, levels > 1 ? GL_LINEAR_MIPMAP_LINEAR : GL_LINEAR, GL_LINEAR, GL_CLAMP_TO_EDGE);
    gpu_check(g);
    return entry->handle;
}

void texture_fill_cube(gpu *g, texture cube, int level, const float *rgb)
{
    int size = cube.width >> level;
    if (gpu_ok(g))
        glTextureSubImage3D(cube.id, level, 0, 0, 0, size, size, 6, GL_RGB, GL_FLOAT, rgb);
}

/* llvmpipe also compiles again for a table whose size is a power of two, or has a second byte of zero: it takes that
 * for the number of a last mipmap level. */
static size_t stored_table_bytes(size_t bytes)
{
    while ((bytes & 0xff00) == 0 || (bytes & (bytes - 1)) == 0)
        bytes += 48;
    return bytes;
}

/* Buffers come in few sizes, so that one serves many needs: powers of two up to a mebibyte, then sixteen to an octave.
 */
static size_t size_class(size_t bytes)
{
    size_t step = 1 << 16, size = step;
    while (size < bytes && size < 1 << 20)
        size *= 2;
    while (bytes > 32 * step)
        step *= 2;
    return stored_table_bytes(size >= bytes ? size : (bytes + step - 1) / step * step);
}

/* A table of that format, or with GL_NONE a staging buffer. */
static pooled_texture *buffer_create(gpu *g, GLenum format, size_t least_bytes)
{
    const GLbitfield mapping = GL_MAP_READ_BIT | GL_MAP_PERSISTENT_BIT | GL_MAP_COHERENT_BIT;
    size_t bytes = size_class(least_bytes);
    for (pooled_texture **at = &g->idle; *at; at = &(*at)->next) {
        if ((*at)->handle.buffer && (*at)->handle.format == format && (*at)->bytes == bytes) {
            push(&g->in_use, pop(at));
            return g->in_use;
        }
    }
    pooled_texture *entry = add_entry(g, (texture){.format = format}, bytes);
    if (!entry)
        return NULL;
    texture *made = &entry->handle;
    glCreateBuffers(1, &made->buffer);
    if (format == GL_NONE) {
        glNamedBufferStorage(made->buffer, (GLsizeiptr)bytes, NULL, mapping | GL_CLIENT_STORAGE_BIT);
        entry->mapped = glMapNamedBufferRange(made->buffer, 0, (GLsizeiptr)bytes, mapping);
    } else {
        glNamedBufferStorage(made->buffer, (GLsizeiptr)bytes, NULL, GL_DYNAMIC_STORAGE_BIT);
        glCreateTextures(GL_TEXTURE_BUFFER, 1, &made->id);
        glTextureBuffer(made->id, format, made->buffer);
    }
    g->texture_objects += objects_of(entry);
    gpu_check(g);
    entry->reusable = gpu_ok(g);
    return entry;
}

GLuint staging_buffer_create(gpu *g, size_t bytes, const void **mapped)
{
    const pooled_texture *entry = gpu_ok(g) ? buffer_create(g, GL_NONE, bytes) : NULL;
    *mapped = entry ? entry->mapped : NULL;
    return entry ? entry->handle.buffer : 0;
}

texture texture_create_table(gpu *g, GLenum format, size_t count, const void *texels)
{
    if (gpu_ok(g) && count > (size_t)g->max_table_size)
        glisk_error_set(&g->error, GLISK_ERROR_TOO_LARGE, "/scene",
                        "the scene needs a table of %zu entries, and %s allows %d", count, g->device.name,
                        g->max_table_size);
    const pooled_texture *entry = gpu_ok(g) ? buffer_create(g, format, count * texel_bytes(format)) : NULL;
    texture table = entry ? entry->handle : (texture){.format = format};
    table.width = (int)count;
    table.height = 1;
    if (texels)
        texture_fill_table(g, table, 0, count, texels);
    return table;
}

void texture_fill_table(gpu *g, texture table, size_t first, size_t count, const void *texels)
{
    size_t size = texel_bytes(table.format);
    if (gpu_ok(g) && count > 0)
        glNamedBufferSubData(table.buffer, (GLintptr)(first * size), (GLsizeiptr)(count * size), texels);
}

size_t texture_bytes(texture source)
{
    return (size_t)source.width * source.height * texel_bytes(source.format);
}

void texture_pack(texture source, GLenum type, void *pixels)
{
    glGetTextureSubImage(source.id, 0, 0, 0, 0, source.width, source.height, 1, GL_RGBA, type,
                         (GLsizei)texture_bytes(source), pixels);
}

void *texture_read(gpu *g, texture source, GLenum type)
{
    void *pixels = gpu_host_memory(g, texture_bytes(source), 1);
    if (!pixels)
        return NULL;
    texture_pack(source, type, pixels);
    timeline_drained(&g->queue);
    gpu_check(g);
    return pixels;
}

static void release(gpu *g, pooled_texture *entry)
{
    entry->idle_trims = 0;
    if (entry->reusable)
        push(&g->idle, entry);
    else
        destroy(g, entry);
}

texture_mark textures_mark(const gpu *g)
{
    return g->in_use;
}

void textures_release(gpu *g, texture_mark mark)
{
    while (g->in_use != mark)
        release(g, pop(&g->in_use));
}

void textures_keep(gpu *g, texture_mark mark, texture_set *set)
{
    while (g->in_use != mark) {
        /* A table that outlives its request has a size that the next is unlikely to want. */
        g->in_use->reusable &= !g->in_use->handle.buffer || g->in_use->mapped;
        set->bytes += g->in_use->bytes;
        push(&set->first, pop(&g->in_use));
    }
}

void texture_set_release(gpu *g, texture_set *set)
{
    while (set->first)
        release(g, pop(&set->first));
    set->bytes = 0;
}

static size_t count_objects(const pooled_texture *entry)
{
    size_t count = 0;
    for (; entry; entry = entry->next)
        count += objects_of(entry);
    return count;
}

size_t texture_set_objects(const texture_set *set)
{
    return count_objects(set->first);
}

size_t textures_idle_objects(const gpu *g)
{
    return count_objects(g->idle);
}

void textures_trim(gpu *g, bool all)
{
    enum { MOST_IDLE_TRIMS = 8 };
    for (pooled_texture **at = &g->idle; *at;) {
        if (all || ++(*at)->idle_trims > (g->pool_grew ? 1 : MOST_IDLE_TRIMS))
            destroy(g, pop(at));
        else
            at = &(*at)->next;
    }
    g->pool_grew = false;
}

void textures_destroy(gpu *g)
{
    textures_release(g, NULL);
    textures_trim(g, true);
}
