#include "passes/resolve.h"

#include <stdlib.h>

enum { TALLY_BLOCK = 8 };

picture picture_create(gpu *g, int width, int height)
{
    return (picture){.color = texture_create(g, GL_RGBA32F, width, height),
                     .reflection = texture_create(g, GL_RGBA32F, width, height),
                     .sources = texture_create(g, GL_RGBA32F, width, height)};
}

void resolve_picture(const job *j, const frame_sums *sums, texture filtered, bool over, const picture *out)
{
    gpu *g = j->gpu;
    program_use(g, "resolve", NULL);
    frame_sums_bind(g, sums);
    uniform_texture(g, "filtered", filtered);
    uniform_number(g, "over", over);
    uniform_number(g, "frames", j->request->output.samples);
    uniform_texture(g, "out_color", out->color);
    uniform_texture(g, "out_reflection", out->reflection);
    uniform_texture(g, "out_sources", out->sources);
    program_dispatch(g, filtered.width, filtered.height);
}

void resolve_shares(gpu *g, picture *out)
{
    texture_mark mark = textures_mark(g);
    int width = (out->sources.width - 1) / TALLY_BLOCK + 1, height = (out->sources.height - 1) / TALLY_BLOCK + 1;
    texture blocks = texture_create(g, GL_RGBA32F, width, height);
    program_use(g, "tally", NULL);
    uniform_texture(g, "sources", out->sources);
    uniform_pair(g, "picture_size", out->sources.width, out->sources.height);
    uniform_number(g, "block", TALLY_BLOCK);
    uniform_texture(g, "out_sums", blocks);
    program_dispatch(g, width, height);

    float *sums = texture_read(g, blocks, GL_FLOAT);
    double totals[4] = {0};
    for (size_t i = 0; sums && i < (size_t)4 * width * height; i++)
        totals[i % 4] += sums[i];
    for (int i = 0; i < 3; i++)
        out->shares[i] = totals[3] > 0 ? totals[i] / totals[3] : 0;
    free(sums);
    textures_release(g, mark);
}
