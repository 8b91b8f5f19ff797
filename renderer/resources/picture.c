#include "resources/picture.h"

#include <stdlib.h>

#include "gpu/program.h"

enum { STATISTICS_TILE = 8 };

/* As shaders/resources/statistics.comp stores them. */
typedef struct {
    float sources[4], traced, unused[3];
} tile_sums;

picture picture_create(gpu *g, int width, int height, bool with_unlit)
{
    return (picture){.color = texture_create(g, GL_RGBA32F, width, height),
                     .reflection = texture_create(g, GL_RGBA32F, width, height),
                     .sources = texture_create(g, GL_RGBA32F, width, height),
                     .cover = texture_create(g, GL_RGBA32F, width, height),
                     .unlit = with_unlit ? texture_create_zeroed(g, GL_RGBA32F, width, height) : (texture){0}};
}

readback picture_measure_begin(gpu *g, const picture *measured)
{
    texture_mark mark = textures_mark(g);
    int width = (measured->sources.width - 1) / STATISTICS_TILE + 1,
        height = (measured->sources.height - 1) / STATISTICS_TILE + 1;
    texture sums = texture_create_table(g, GL_RGBA32F, TEXELS(tile_sums) * width * height, NULL);
    program_use(g, "statistics", NULL);
    uniform_texture(g, "sources", measured->sources);
    uniform_texture(g, "reflection", measured->reflection);
    uniform_pair(g, "picture_size", measured->sources.width, measured->sources.height);
    uniform_number(g, "tile", STATISTICS_TILE);
    uniform_texture(g, "out_sums", sums);
    program_dispatch(g, width, height);
    readback queued = readback_begin(g, sums, GL_FLOAT);
    textures_release(g, mark);
    return queued;
}

void picture_measure_end(gpu *g, readback *sums, picture *out)
{
    size_t count = sums->bytes / sizeof(tile_sums);
    tile_sums *tiles = readback_end(g, sums);
    double sources[4] = {0}, traced = 0;
    for (size_t tile = 0; tiles && tile < count; tile++) {
        for (int i = 0; i < 4; i++)
            sources[i] += tiles[tile].sources[i];
        traced += tiles[tile].traced;
    }
    free(tiles);
    for (int i = 0; i < 3; i++)
        out->shares[i] = sources[3] > 0 ? sources[i] / sources[3] : 0;
    out->shares[3] = sources[3] > 0 ? traced / sources[3] : 0;
    out->shares[1] -= out->shares[3];
}

void picture_measure(gpu *g, picture *out)
{
    readback sums = picture_measure_begin(g, out);
    picture_measure_end(g, &sums, out);
}
