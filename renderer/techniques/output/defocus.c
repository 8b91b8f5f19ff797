#include "techniques/output/defocus.h"

enum { LEVELS = 6, REACH = 8 }; /* as in defocus.comp */

static int level_side(int side, int level)
{
    return ((side - 1) >> level) + 1;
}

/* The blur circle's radius in pixels at a depth d is x + y / d, or in an orthographic view x + y d. */
static vec2s radius_line(const view *v)
{
    const camera *c = &v->camera;
    float at_infinity = 0.25F * c->aperture / c->focus_distance * (float)v->height / c->half_height;
    return c->orthographic ? (vec2s){{-at_infinity * c->focus_distance, at_infinity}}
                           : (vec2s){{at_infinity, -at_infinity * c->focus_distance}};
}

static void levels_bind(gpu *g, const picture *levels)
{
    uniform_texture(g, "levels_color", levels->color);
    uniform_texture(g, "levels_cover", levels->cover);
    uniform_texture(g, "levels_unlit", levels->unlit);
}

static picture levels_build(gpu *g, const view *v, const gbuffer *centres, const picture *sharp)
{
    const camera *c = &v->camera;
    int width = 2 * v->width + LEVELS;
    picture levels = {.color = texture_create(g, GL_RGBA32F, width, v->height),
                      .cover = texture_create(g, GL_RGBA32F, width, v->height),
                      .unlit = sharp->unlit.id ? texture_create(g, GL_RGBA32F, width, v->height) : (texture){0}};
    vec4s depth_plane = glms_vec4(c->forward, -glms_vec3_dot(c->forward, c->position));
    for (int level = 0, column = 0, finer_column = 0; level < LEVELS; level++) {
        int finer = level > 0 ? level - 1 : 0;
        program_use(g, "defocus_level", level == 0 ? "FIRST" : "", sharp->unlit.id ? "UNLIT" : "", NULL);
        levels_bind(g, &levels);
        uniform_texture(g, "color", sharp->color);
        uniform_texture(g, "cover", sharp->cover);
        uniform_texture(g, "unlit", sharp->unlit);
        uniform_texture(g, "positions", centres->position);
        uniform_floats(g, "depth_plane", depth_plane.raw);
        uniform_pair(g, "radius_line", radius_line(v).x, radius_line(v).y);
        uniform_number(g, "orthographic", c->orthographic);
        uniform_number(g, "most_radius", REACH << (LEVELS - 1));
        uniform_number(g, "column", column);
        uniform_number(g, "finer_column", finer_column);
        uniform_pair(g, "finer_size", level_side(v->width, finer), level_side(v->height, finer));
        program_dispatch(g, level_side(v->width, level), level_side(v->height, level));
        finer_column = column;
        column += level_side(v->width, level);
    }
    return levels;
}

static texture widest_radius(gpu *g, const view *v, const picture *levels)
{
    enum { BLOCK = 8 };
    texture widest = texture_create_zeroed(g, GL_R32UI, 1, 1);
    program_use(g, "defocus_widest", NULL);
    levels_bind(g, levels);
    uniform_pair(g, "picture_size", v->width, v->height);
    uniform_number(g, "block", BLOCK);
    uniform_texture(g, "out_widest", widest);
    program_dispatch(g, (v->width - 1) / BLOCK + 1, (v->height - 1) / BLOCK + 1);
    return widest;
}

picture defocus(gpu *g, const view *v, const gbuffer *centres, picture sharp)
{
    picture blurred = sharp;
    blurred.color = texture_create(g, GL_RGBA32F, v->width, v->height);
    blurred.cover = texture_create(g, GL_RGBA32F, v->width, v->height);
    blurred.unlit = sharp.unlit.id ? texture_create(g, GL_RGBA32F, v->width, v->height) : (texture){0};
    texture_mark mark = textures_mark(g);
    picture levels = levels_build(g, v, centres, &sharp);
    texture widest = widest_radius(g, v, &levels);
    program_use(g, "defocus", sharp.unlit.id ? "UNLIT" : "", NULL);
    levels_bind(g, &levels);
    uniform_texture(g, "widest_radius", widest);
    uniform_texture(g, "out_color", blurred.color);
    uniform_texture(g, "out_cover", blurred.cover);
    uniform_texture(g, "out_unlit", blurred.unlit);
    program_dispatch(g, v->width, v->height);
    textures_release(g, mark);
    return blurred;
}
