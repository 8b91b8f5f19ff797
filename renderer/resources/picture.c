#include "resources/picture.h"

#include <stdlib.h>

#include "gpu/program.h"

enum { STATISTICS_TILE = 8 };

picture picture_create(gpu *g, int width, int height, bool with_unlit)
{
    return (picture){.color = texture_create(g, GL_RGBA32F, width, height),
                     .reflection = texture_create(g, GL_RGBA32F, width, height),
                     .sources = texture_create(g, GL_RGBA32F, width, height),
                     .cover = texture_create(g, GL_RGBA32F, width, height),
                     .unlit = with_unlit ? texture_create_zeroed(g, GL_RGBA32F, width, height) : (texture){0}};
}

static void add_up(gpu *g, texture tiles, double totals[4])
{
    float *sums = texture_read(g, tiles, GL_FLOAT);
    for (size_t i = 0; sums && i < (size_t)4 * tiles.width * tiles.height; i++)
        totals[i % 4] += sums[i];
    free(sums);
}

void picture_measure(gpu *g, picture *out)
{
    texture_mark mark = textures_mark(g);
    int width = (out->sources.width - 1) / STATISTICS_TILE + 1,
        height = (out->sources.height - 1) / STATISTICS_TILE + 1;
    texture source_tiles = texture_create(g, GL_RGBA32F, width, height),
            traced_tiles = texture_create(g, GL_RGBA32F, width, height);
    program_use(g, "statistics", NULL);
    uniform_texture(g, "sources", out->sources);
    uniform_texture(g, "reflection", out->reflection);
    uniform_pair(g, "picture_size", out->sources.width, out->sources.height);
    uniform_number(g, "tile", STATISTICS_TILE);
    uniform_texture(g, "out_sources", source_tiles);
    uniform_texture(g, "out_traced", traced_tiles);
    program_dispatch(g, width, height);

    double sources[4] = {0}, traced[4] = {0};
    add_up(g, source_tiles, sources);
    add_up(g, traced_tiles, traced);
    for (int i = 0; i < 3; i++)
        out->shares[i] = sources[3] > 0 ? sources[i] / sources[3] : 0;
    out->shares[3] = sources[3] > 0 ? traced[0] / sources[3] : 0;
    out->shares[1] -= out->shares[3];
    textures_release(g, mark);
}
