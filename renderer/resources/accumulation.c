#include "resources/accumulation.h"

frame_sums frame_sums_create(gpu *g, int width, int height, bool sheer)
{
    return (frame_sums){.color = texture_create_zeroed(g, GL_RGBA32F, width, height),
                        .ambient = texture_create_zeroed(g, GL_RGBA32F, width, height),
                        .albedo = texture_create_zeroed(g, GL_RGBA32F, width, height),
                        .guide = texture_create_zeroed(g, GL_RGBA32F, width, height),
                        .light = texture_create_zeroed(g, GL_RGBA32F, width, height),
                        .moments = texture_create_zeroed(g, GL_RGBA32F, width, height),
                        .shares = texture_create_zeroed(g, GL_RGBA32F, width, height),
                        .states = block_texture_create(g, GL_RGBA32F, width, height),
                        .cover = sheer ? texture_create_zeroed(g, GL_RGBA32F, width, height) : (texture){0}};
}

void frame_sums_bind(gpu *g, const frame_sums *sums)
{
    uniform_texture(g, "sum_color", sums->color);
    uniform_texture(g, "sum_ambient", sums->ambient);
    uniform_texture(g, "sum_albedo", sums->albedo);
    uniform_texture(g, "sum_guide", sums->guide);
    uniform_texture(g, "sum_light", sums->light);
    uniform_texture(g, "sum_moments", sums->moments);
    uniform_texture(g, "sum_shares", sums->shares);
    uniform_texture(g, "block_states", sums->states);
    uniform_texture(g, "sum_cover", sums->cover);
}

uint32_t *frame_sums_find_noise(gpu *g, const frame_sums *sums, int rays_so_far, int rays_in_all)
{
    texture_mark mark = textures_mark(g);
    texture marked = block_texture_create(g, GL_RGBA8, sums->light.width, sums->light.height);
    program_use(g, "convergence", NULL);
    frame_sums_bind(g, sums);
    uniform_pair(g, "picture_size", sums->light.width, sums->light.height);
    uniform_number(g, "rays_so_far", rays_so_far);
    /* It tightens as fast as noise falls, so more rays always give a better picture. */
    uniform_number(g, "tolerance", 0.07 / sqrt(rays_in_all));
    uniform_texture(g, "out_marks", marked);
    program_dispatch(g, marked.width, marked.height);
    uint32_t *marks = texture_read(g, marked, GL_UNSIGNED_BYTE);
    textures_release(g, mark);
    return marks;
}
