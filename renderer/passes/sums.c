#include "passes/sums.h"

frame_sums frame_sums_create(gpu *g, int width, int height, bool sheer)
{
    return (frame_sums){.color = texture_create_zeroed(g, GL_RGBA32F, width, height),
                        .ambient = texture_create_zeroed(g, GL_RGBA32F, width, height),
                        .albedo = texture_create_zeroed(g, GL_RGBA32F, width, height),
                        .guide = texture_create_zeroed(g, GL_RGBA32F, width, height),
                        .light = texture_create_zeroed(g, GL_RGBA32F, width, height),
                        .moments = texture_create_zeroed(g, GL_RGBA32F, width, height),
                        .shares = texture_create_zeroed(g, GL_RGBA32F, width, height),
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
    uniform_texture(g, "sum_cover", sums->cover);
}

texture frame_sums_settle(gpu *g, const frame_sums *sums, int done, int frames, int rays_per_frame)
{
    texture marks = block_marks_create(g, sums->light.width, sums->light.height);
    program_use(g, "settle", sums->cover.id ? "SHEER" : "", NULL);
    frame_sums_bind(g, sums);
    uniform_pair(g, "picture_size", sums->light.width, sums->light.height);
    uniform_number(g, "rays_so_far", done * rays_per_frame);
    uniform_number(g, "scale", (double)frames / done);
    /* It tightens as fast as noise falls, so more rays always give a better picture. */
    uniform_number(g, "tolerance", 0.07 / sqrt(frames * rays_per_frame));
    uniform_texture(g, "out_marks", marks);
    program_dispatch(g, marks.width, marks.height);
    return marks;
}
