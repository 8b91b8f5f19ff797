#include "gpu/tiles.h"

#include <stdlib.h>

enum { TILE_WIDTH = 8, TILE_HEIGHT = 4, TILE_THREADS = TILE_WIDTH * TILE_HEIGHT, TILES_PER_ROW = 1 << 18 };

enum { INTERLEAVE = 8 };

static int tiles_along(int texels, int tile)
{
    return (texels + tile - 1) / tile;
}

size_t tiles_in_grid(int width, int height)
{
    return (size_t)tiles_along(width, TILE_WIDTH) * tiles_along(height, TILE_HEIGHT);
}

tile_list tiles_marked(gpu *g, int width, int height, const uint32_t *marks)
{
    int columns = tiles_along(width, TILE_WIDTH), rows = tiles_along(height, TILE_HEIGHT);
    tile_list tiles = {.width = width, .height = height};
    uint32_t *list = gpu_host_memory(g, (size_t)columns * rows, sizeof *list);
    /* llvmpipe gives each thread one run of the list, so every run should reach across the picture. */
    for (int phase = 0; list && phase < INTERLEAVE; phase++)
        for (int row = phase; row < rows; row += INTERLEAVE)
            for (int column = 0; column < columns; column++)
                if (!marks || marks[row * columns + column])
                    list[tiles.count++] = (uint32_t)(column | row << 16);
    tiles.table = texture_create_table(g, GL_R32UI, (size_t)tiles.count, list);
    free(list);
    return tiles;
}

texture tile_texture_create(gpu *g, GLenum format, int width, int height)
{
    return texture_create(g, format, tiles_along(width, TILE_WIDTH), tiles_along(height, TILE_HEIGHT));
}

static uint32_t *search(gpu *g, texture searched, const texture *allowed)
{
    texture_mark mark = textures_mark(g);
    texture marked = tile_texture_create(g, GL_RGBA8, searched.width, searched.height);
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
static tile_list list_found(gpu *g, int width, int height, uint32_t *marks)
{
    tile_list tiles = tiles_marked(g, width, height, marks);
    free(marks);
    return tiles;
}

tile_list tiles_around(gpu *g, int width, int height, const uint32_t *marks)
{
    int columns = tiles_along(width, TILE_WIDTH), rows = tiles_along(height, TILE_HEIGHT);
    uint32_t *grown = gpu_host_memory(g, tiles_in_grid(width, height), sizeof *grown);
    for (int tile = 0; marks && grown && tile < columns * rows; tile++) {
        for (int i = 0; marks[tile] && i < 9; i++) {
            int column = tile % columns + i % 3 - 1, row = tile / columns + i / 3 - 1;
            if (column >= 0 && column < columns && row >= 0 && row < rows)
                grown[row * columns + column] = 1;
        }
    }
    return list_found(g, width, height, grown);
}

tile_list tiles_with_flags(gpu *g, texture shape, unsigned mask, unsigned flags, const texture *allowed)
{
    program_use(g, "find_tiles", NULL);
    uniform_number(g, "flag_mask", mask);
    uniform_number(g, "flags", flags);
    return list_found(g, shape.width, shape.height, search(g, shape, allowed));
}

uint32_t *tile_marks_of_light(gpu *g, texture light)
{
    program_use(g, "find_tiles", "LIGHT", NULL);
    return search(g, light, NULL);
}

tile_list tiles_with_light(gpu *g, texture light)
{
    return list_found(g, light.width, light.height, tile_marks_of_light(g, light));
}

tile_list tiles_within(gpu *g, int width, int height, int left, int top, int right, int bottom)
{
    uint32_t *marks = gpu_host_memory(g, tiles_in_grid(width, height), sizeof *marks);
    for (int row = top / TILE_HEIGHT; marks && row < tiles_along(bottom, TILE_HEIGHT); row++)
        for (int column = left / TILE_WIDTH; column < tiles_along(right, TILE_WIDTH); column++)
            marks[row * tiles_along(width, TILE_WIDTH) + column] = 1;
    return list_found(g, width, height, marks);
}

tile_list tiles_all(gpu *g, int width, int height)
{
    return tiles_marked(g, width, height, NULL);
}

void tiles_dispatch(gpu *g, const tile_list *tiles)
{
    if (tiles->count == 0)
        return;
    uniform_pair(g, "size", tiles->width, tiles->height);
    uniform_texture(g, "tile_list", tiles->table);
    uniform_number(g, "tile_count", tiles->count);
    int across = tiles->count < TILES_PER_ROW ? tiles->count : TILES_PER_ROW;
    uniform_number(g, "tile_half_rate", tiles->half_rate);
    program_run(g, across * TILE_THREADS / (tiles->half_rate ? 4 : 1), tiles_along(tiles->count, TILES_PER_ROW));
}

uint32_t *tiles_dispatch_marking(gpu *g, const tile_list *tiles)
{
    texture_mark mark = textures_mark(g);
    texture marked = tile_texture_create(g, GL_RGBA8, tiles->width, tiles->height);
    texture_clear(g, marked);
    uniform_texture(g, "out_marks", marked);
    tiles_dispatch(g, tiles);
    uint32_t *marks = texture_read(g, marked, GL_UNSIGNED_BYTE);
    textures_release(g, mark);
    return marks;
}
