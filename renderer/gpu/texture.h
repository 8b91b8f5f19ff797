/* Textures and buffers, pooled. They are freed like a stack: textures_release() takes back all that were made since a
 * mark, except those moved into a texture_set. A new one's content is undefined. */
#ifndef GLISK_GPU_TEXTURE_H
#define GLISK_GPU_TEXTURE_H

#include "gpu/gpu.h"

typedef struct {
    GLuint id;
    GLuint buffer; /* the storage of a table */
    GLenum format;
    int width, height;
} texture;

/* How many four-word texels of a table one row takes. */
#define TEXELS(row) (sizeof(row) / 16)

/* Textures that outlive the request. */
typedef struct {
    pooled_texture *first;
    size_t bytes;
} texture_set;

typedef const pooled_texture *texture_mark;

/* A 2D texture for shaders to fetch from and store to. Its storage may be larger than asked. */
texture texture_create(gpu *g, GLenum format, int width, int height);
texture texture_create_zeroed(gpu *g, GLenum format, int width, int height);
void texture_clear(gpu *g, texture target);
void texture_copy(gpu *g, texture from, texture to);

/* A filtered picture from RGB floats, which repeats across and is clamped at the top and bottom. */
texture texture_create_map(gpu *g, int width, int height, const float *rgb);

/* A filtered cube map, filled a level at a time from six faces of RGB floats. */
texture texture_create_cube(gpu *g, int size, int levels);
void texture_fill_cube(gpu *g, texture cube, int level, const float *rgb);

/* A buffer texture of `count` texels, which llvmpipe reads ten times faster than a storage buffer. `texels` may be
 * NULL, to fill it in parts. */
texture texture_create_table(gpu *g, GLenum format, size_t count, const void *texels);
void texture_fill_table(gpu *g, texture table, size_t first, size_t count, const void *texels);

/* Waits for the device, and reads four samples of `type` a texel, into memory that the caller
 * frees. */
void *texture_read(gpu *g, texture source, GLenum type);

/* For gpu/readback.c: the size of that, the bare transfer, and a buffer that the host reads through `mapped`. */
size_t texture_bytes(texture source);
void texture_pack(texture source, GLenum type, void *pixels);
GLuint staging_buffer_create(gpu *g, size_t bytes, const void **mapped);

texture_mark textures_mark(const gpu *g);
void textures_release(gpu *g, texture_mark mark);

/* Moves all that were made since `mark` and not released into `set`. */
void textures_keep(gpu *g, texture_mark mark, texture_set *set);
void texture_set_release(gpu *g, texture_set *set);

/* How many textures and buffers are in a set, and how many wait to be used again. */
size_t texture_set_objects(const texture_set *set);
size_t textures_idle_objects(const gpu *g);

/* Frees all idle textures, or else those that were not used since the last trim. While the pool meets every need, it
 * keeps those for a few trims more. */
void textures_trim(gpu *g, bool all);
void textures_destroy(gpu *g);

#endif
