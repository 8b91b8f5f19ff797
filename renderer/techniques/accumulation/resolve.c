#include "techniques/accumulation/resolve.h"

#include <stdlib.h>

enum { TALLY_BLOCK = 8 };

picture picture_create(gpu *g, int width, int height)
{
    return (picture){.color = texture_create(g, GL_RGBA32F, width, height),
                     .reflection = texture_create(g, GL_RGBA32F, width, height),
                     .sources = texture_create(g, GL_RGBA32F, width, height),
                     .cover = texture_create(g, GL_RGBA32F, width, height)};
}

void resolve_picture(const job *j, const frame_sums *sums, filtered_light filtered, bool over, const picture *out)
{
    gpu *g = j->gpu;
    program_use(g, "resolve", sums->cover.id ? "SHEER" : "", over ? "OVER" : "", NULL);
    frame_sums_bind(g, sums);
    uniform_texture(g, "filtered", filtered.light);
    uniform_texture(g, "caught", filtered.caught);
    uniform_texture(g, "out_cover", out->cover);

    uniform_texture(g, "out_color", out->color);
    uniform_texture(g, "out_reflection", out->reflection);
    uniform_texture(g, "out_sources", out->sources);
    program_dispatch(g, out->color.width, out->color.height);
}

static void add_up(gpu *g, texture blocks, double totals[4])
{
    float *sums = texture_read(g, blocks, GL_FLOAT);
    for (size_t i = 0; sums && i < (size_t)4 * blocks.width * blocks.height; i++)
        totals[i % 4] += sums[i];
    free(sums);
}

void resolve_figures(gpu *g, picture *out)
{
    texture_mark mark = textures_mark(g);
    int width = (out->sources.width - 1) / TALLY_BLOCK + 1, height = (out->sources.height - 1) / TALLY_BLOCK + 1;
    texture source_blocks = texture_create(g, GL_RGBA32F, width, height),
            light_blocks = texture_create(g, GL_RGBA32F, width, height);
    program_use(g, "statistics", NULL);
    uniform_texture(g, "sources", out->sources);
    uniform_texture(g, "color", out->color);
    uniform_texture(g, "reflection", out->reflection);
    uniform_texture(g, "cover", out->cover);
    uniform_pair(g, "picture_size", out->sources.width, out->sources.height);
    uniform_number(g, "block", TALLY_BLOCK);
    uniform_texture(g, "out_sources", source_blocks);
    uniform_texture(g, "out_light", light_blocks);
    program_dispatch(g, width, height);

    double sources[4] = {0}, light[4] = {0};
    add_up(g, source_blocks, sources);
    add_up(g, light_blocks, light);
    for (int i = 0; i < 3; i++)
        out->shares[i] = sources[3] > 0 ? sources[i] / sources[3] : 0;
    out->shares[3] = sources[3] > 0 ? light[2] / sources[3] : 0;
    out->shares[1] -= out->shares[3];
    out->typical_light = light[1] > 0 ? pow(light[0] / light[1], 2) : 0;
    textures_release(g, mark);
}
