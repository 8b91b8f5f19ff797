#include "gpu/tiles.h"

#include <stdlib.h>

enum { BLOCK_WIDTH = 8, BLOCK_HEIGHT = 4, BLOCK_THREADS = BLOCK_WIDTH * BLOCK_HEIGHT, BLOCKS_PER_ROW = 1 << 18 };

enum { INTERLEAVE = 8 };

static int blocks_along(int texels, int block)
{
    return (texels + block - 1) / block;
}

size_t blocks_in_grid(int width, int height)
{
    return (size_t)blocks_along(width, BLOCK_WIDTH) * blocks_along(height, BLOCK_HEIGHT);
}

block_list blocks_marked(gpu *g, int width, int height, const uint32_t *marks)
{
    int columns = blocks_along(width, BLOCK_WIDTH), rows = blocks_along(height, BLOCK_HEIGHT);
    block_list blocks = {.width = width, .height = height};
    uint32_t *list = gpu_host_memory(g, (size_t)columns * rows, sizeof *list);
    /* llvmpipe gives each thread one run of the list, so every run should reach across the picture. */
    for (int phase = 0; list && phase < INTERLEAVE; phase++)
        for (int row = phase; row < rows; row += INTERLEAVE)
            for (int column = 0; column < columns; column++)
                if (!marks || marks[row * columns + column])
                    list[blocks.count++] = (uint32_t)(column | row << 16);
    blocks.table = texture_create_table(g, GL_R32UI, (size_t)blocks.count, list);
    free(list);
    return blocks;
}

texture block_texture_create(gpu *g, GLenum format, int width, int height)
{
    return texture_create(g, format, blocks_along(width, BLOCK_WIDTH), blocks_along(height, BLOCK_HEIGHT));
}

static uint32_t *search(gpu *g, texture searched, const texture *allowed)
{
    texture_mark mark = textures_mark(g);
    texture marked = block_texture_create(g, GL_RGBA8, searched.width, searched.height);
    uniform_number(g, "all_allowed", !allowed);
    uniform_texture(g, "allowed", allowed ? *allowed : marked);
    uniform_texture(g, "searched", searched);
    uniform_pair(g, "searched_size", searched.width, searched.height);
    uniform_texture(g, "out_marks", marked);
    program_dispatch(g, marked.width, marked.height);
    uint32_t *marks = texture_read(g, marked, GL_UNSIGNED_BYTE);
    textures_release(g, mark);
    return marks;
}

/* Frees the marks. */
static block_list list_found(gpu *g, int width, int height, uint32_t *marks)
{
    block_list blocks = blocks_marked(g, width, height, marks);
    free(marks);
    return blocks;
}

block_list blocks_with_flags(gpu *g, texture shape, unsigned mask, unsigned flags, const texture *allowed)
{
    program_use(g, "find_tiles", NULL);
    uniform_number(g, "flag_mask", mask);
    uniform_number(g, "flags", flags);
    return list_found(g, shape.width, shape.height, search(g, shape, allowed));
}

uint32_t *block_marks_of_light(gpu *g, texture light)
{
    program_use(g, "find_tiles", "LIGHT", NULL);
    return search(g, light, NULL);
}

block_list blocks_with_light(gpu *g, texture light)
{
    return list_found(g, light.width, light.height, block_marks_of_light(g, light));
}

block_list blocks_within(gpu *g, int width, int height, int left, int top, int right, int bottom)
{
    uint32_t *marks = gpu_host_memory(g, blocks_in_grid(width, height), sizeof *marks);
    for (int row = top / BLOCK_HEIGHT; marks && row < blocks_along(bottom, BLOCK_HEIGHT); row++)
        for (int column = left / BLOCK_WIDTH; column < blocks_along(right, BLOCK_WIDTH); column++)
            marks[row * blocks_along(width, BLOCK_WIDTH) + column] = 1;
    return list_found(g, width, height, marks);
}

block_list blocks_all(gpu *g, int width, int height)
{
    return blocks_marked(g, width, height, NULL);
}

void blocks_dispatch(gpu *g, const block_list *blocks)
{
    if (blocks->count == 0)
        return;
    uniform_pair(g, "size", blocks->width, blocks->height);
    uniform_texture(g, "block_list", blocks->table);
    uniform_number(g, "block_count", blocks->count);
    int across = blocks->count < BLOCKS_PER_ROW ? blocks->count : BLOCKS_PER_ROW;
    uniform_number(g, "block_thinning", blocks->thinned);
    program_run(g, across * BLOCK_THREADS / (blocks->thinned ? 4 : 1), blocks_along(blocks->count, BLOCKS_PER_ROW));
}

uint32_t *blocks_dispatch_marking(gpu *g, const block_list *blocks)
{
    texture_mark mark = textures_mark(g);
    texture marked = block_texture_create(g, GL_RGBA8, blocks->width, blocks->height);
    texture_clear(g, marked);
    uniform_texture(g, "out_marks", marked);
    blocks_dispatch(g, blocks);
    uint32_t *marks = texture_read(g, marked, GL_UNSIGNED_BYTE);
    textures_release(g, mark);
    return marks;
}
