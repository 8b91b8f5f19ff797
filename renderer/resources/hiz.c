#include "resources/hiz.h"

#include "gpu/program.h"

/* Cells of the top level are about an eighth of the longer side. */
static int top_level(int width, int height)
{
    int level = 1;
    while (level < 8 && (width > height ? width : height) >> level > 12)
        level++;
    return level;
}

static int column_height(int width, int height)
{
    int top = top_level(width, height);
    return (((height - 1) >> top) + 1) << top;
}

texture hiz_create(gpu *g, int width, int height)
{
    return texture_create(g, GL_RGBA32F, width + (width + 1) / 2, column_height(width, height));
}

void hiz_bind(gpu *g, const gbuffer *surfaces)
{
    uniform_texture(g, "hiz", surfaces->planes);
    uniform_pair(g, "hiz_size", surfaces->width, surfaces->height);
    uniform_number(g, "hiz_column", column_height(surfaces->width, surfaces->height));
    uniform_number(g, "hiz_top", top_level(surfaces->width, surfaces->height));
}

void hiz_build(gpu *g, const gbuffer *surfaces)
{
    program_use(g, "hiz", NULL);
    hiz_bind(g, surfaces);
    for (int level = 1; level <= top_level(surfaces->width, surfaces->height); level++) {
        uniform_number(g, "level", level);
        program_dispatch(g, ((surfaces->width - 1) >> level) + 1, ((surfaces->height - 1) >> level) + 1);
    }
}
