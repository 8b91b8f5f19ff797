#include "gpu/tiles.h"

#include <stdlib.h>

#include "tables/tiles.h"

/* A dispatch may have 65,535 work groups in a row. */
enum { TILE_WIDTH = 8, TILE_HEIGHT = 4, TILES_PER_DISPATCH_ROW = TILES_PER_GROUP << 15 };

static const float FIRST_CHANNEL[] = {0, -1, -1, -1};

static int tiles_along(int texels, int tile)
{
    return (texels + tile - 1) / tile;
}

static int dispatch_rows(const tile_list *tiles)
{
    return tiles->most / TILES_PER_DISPATCH_ROW + 1;
}

static int padding(const tile_list *tiles)
{
    return 4 * TILES_PER_GROUP * dispatch_rows(tiles);
}

static tile_list list_create(gpu *g, int width, int height)
{
    tile_list tiles = {
        .most = tiles_along(width, TILE_WIDTH) * tiles_along(height, TILE_HEIGHT), .width = width, .height = height};
    tiles.table = texture_create_table(g, GL_R32UI, (size_t)TILE_LIST_FIRST + tiles.most + padding(&tiles), NULL);
    return tiles;
}

texture tile_texture_create(gpu *g, GLenum format, int width, int height)
{
    return texture_create(g, format, tiles_along(width, TILE_WIDTH), tiles_along(height, TILE_HEIGHT));
}

/* llvmpipe runs a work group on one core, so more threads only cost it more. */
static void use_lister(gpu *g, const char *macro, texture marks, const float least[4])
{
    program_use(g, "list_tiles", macro, g->device.software ? "GROUP_SIZE 256" : "", NULL);
    uniform_pair(g, "size", marks.width, marks.height);
    uniform_texture(g, "marks", marks);
    uniform_floats(g, "above", least);
}

static tile_list run_lister(gpu *g, tile_list tiles)
{
    g->lists_made = g->lists_made % INT32_MAX + 1;
    tiles.serial = g->lists_made;
    uniform_number(g, "dispatch_rows", dispatch_rows(&tiles));
    uniform_number(g, "serial", tiles.serial);
    uniform_texture(g, "out_list", tiles.table);
    program_run(g, 1, 1);
    if (gpu_ok(g))
        glCopyNamedBufferSubData(tiles.table.buffer, g->report_buffer, TILE_LIST_REPORT * sizeof(uint32_t),
                                 (GLintptr)(tiles.serial % GPU_REPORTS * sizeof(uint32_t)), sizeof(uint32_t));
    return tiles;
}

tile_list tiles_above(gpu *g, int width, int height, texture marks, const float least[4])
{
    use_lister(g, "", marks, least);
    return run_lister(g, list_create(g, width, height));
}

tile_list tiles_marked(gpu *g, int width, int height, texture marks)
{
    return tiles_above(g, width, height, marks, FIRST_CHANNEL);
}

tile_list tiles_among(gpu *g, const tile_list *tiles, texture marks)
{
    program_use(g, "copy_marks", NULL);
    uniform_texture(g, "marks", marks);
    tile_list sparse = *tiles;
    sparse.half_rate = true;
    return tiles_marked(g, tiles->width, tiles->height, tiles_dispatch_marking(g, &sparse));
}

tile_list tiles_around(gpu *g, int width, int height, texture marks)
{
    use_lister(g, "AROUND", marks, FIRST_CHANNEL);
    return run_lister(g, list_create(g, width, height));
}

tile_list tiles_except(gpu *g, int width, int height, texture marks, texture excepted)
{
    use_lister(g, "EXCEPT", marks, FIRST_CHANNEL);
    uniform_texture(g, "excepted", excepted);
    return run_lister(g, list_create(g, width, height));
}

static texture search(gpu *g, texture searched, const texture *allowed)
{
    texture marks = tile_texture_create(g, GL_RGBA8, searched.width, searched.height);
    uniform_number(g, "all_allowed", !allowed);
    uniform_texture(g, "allowed", allowed ? *allowed : marks);
    uniform_texture(g, "searched", searched);
    uniform_pair(g, "searched_size", searched.width, searched.height);
    uniform_texture(g, "out_marks", marks);
    program_dispatch(g, marks.width, marks.height);
    return marks;
}

tile_list tiles_with_flags(gpu *g, texture shape, unsigned mask, unsigned flags, const texture *allowed)
{
    tile_list tiles = list_create(g, shape.width, shape.height);
    texture_mark mark = textures_mark(g);
    program_use(g, "find_tiles", NULL);
    uniform_number(g, "flag_mask", mask);
    uniform_number(g, "flags", flags);
    use_lister(g, "", search(g, shape, allowed), FIRST_CHANNEL);
    tiles = run_lister(g, tiles);
    textures_release(g, mark);
    return tiles;
}

tile_list tiles_with_triangles(gpu *g, texture visibility)
{
    program_use(g, "find_tiles", "VISIBILITY", NULL);
    return tiles_marked(g, visibility.width, visibility.height, search(g, visibility, NULL));
}

texture tile_marks_of_light(gpu *g, texture light)
{
    program_use(g, "find_tiles", "LIGHT", NULL);
    return search(g, light, NULL);
}

tile_list tiles_with_light(gpu *g, texture light)
{
    return tiles_marked(g, light.width, light.height, tile_marks_of_light(g, light));
}

/* The host knows these, and lists them as shaders/gpu/list_tiles.comp would. */
tile_list tiles_within(gpu *g, int width, int height, int left, int top, int right, int bottom)
{
    tile_list tiles = list_create(g, width, height);
    uint32_t *words = gpu_host_memory(g, (size_t)tiles.table.width, sizeof *words);
    if (!words)
        return tiles;
    uint32_t *list = words + TILE_LIST_FIRST;
    int count = 0, rows = dispatch_rows(&tiles);
    for (int pass = 0; pass < TILE_INTERLEAVE; pass++)
        for (int row = pass; row < tiles_along(bottom, TILE_HEIGHT); row += TILE_INTERLEAVE)
            for (int column = left / TILE_WIDTH; row >= top / TILE_HEIGHT && column * TILE_WIDTH < right; column++)
                list[count++] = (uint32_t)(column | row << 16);
    for (int i = 0; i < padding(&tiles); i++)
        list[count + i] = NO_TILE;
    for (int half_rate = 0; half_rate < 2; half_rate++) {
        uint32_t *groups = half_rate ? words + TILE_LIST_HALF_RATE : words;
        groups[0] = (uint32_t)tiles_along(count, rows * TILES_PER_GROUP * (half_rate ? 4 : 1));
        groups[1] = (uint32_t)rows;
        groups[2] = 1;
    }
    texture_fill_table(g, tiles.table, 0, (size_t)TILE_LIST_FIRST + count + padding(&tiles), words);
    free(words);
    tiles.most = count;
    return tiles;
}

tile_list tiles_all(gpu *g, int width, int height)
{
    return tiles_within(g, width, height, 0, 0, width, height);
}

static bool reported(const gpu *g, const tile_list *tiles, bool empty)
{
    return tiles->serial ? g->reports[tiles->serial % GPU_REPORTS] == 2 * tiles->serial + !empty
                         : (tiles->most == 0) == empty;
}

bool tiles_known_empty(const gpu *g, const tile_list *tiles)
{
    return reported(g, tiles, true);
}

bool tiles_empty(gpu *g, const tile_list *tiles)
{
    if (!reported(g, tiles, true) && !reported(g, tiles, false))
        gpu_wait(g);
    return !reported(g, tiles, false);
}

int tiles_count(gpu *g, const tile_list *tiles)
{
    if (!tiles->serial || !gpu_ok(g))
        return tiles->most;
    GLint count = 0;
    glGetNamedBufferSubData(tiles->table.buffer, TILE_LIST_COUNT * sizeof count, sizeof count, &count);
    timeline_drained(&g->queue);
    return count;
}

void tiles_dispatch(gpu *g, const tile_list *tiles)
{
    if (tiles_known_empty(g, tiles))
        return;
    uniform_pair(g, "size", tiles->width, tiles->height);
    uniform_texture(g, "tile_list", tiles->table);
    uniform_number(g, "tile_half_rate", tiles->half_rate);
    program_run_indirect(g, tiles->table, tiles->half_rate ? TILE_LIST_HALF_RATE : 0,
                         (size_t)tiles->most * TILE_WIDTH * TILE_HEIGHT);
}

texture tiles_dispatch_marking(gpu *g, const tile_list *tiles)
{
    texture marks = tile_texture_create(g, GL_RGBA8, tiles->width, tiles->height);
    texture_clear(g, marks);
    uniform_texture(g, "out_marks", marks);
    tiles_dispatch(g, tiles);
    return marks;
}
