#include "passes/sums.h"

frame_sums frame_sums_create(gpu *g, int width, int height)
{
    return (frame_sums){.color = texture_create_zeroed(g, GL_RGBA32F, width, height),
                        .ambient = texture_create_zeroed(g, GL_RGBA32F, width, height),
                        .albedo = texture_create_zeroed(g, GL_RGBA32F, width, height),
                        .guide = texture_create_zeroed(g, GL_RGBA32F, width, height),
                        .light = texture_create_zeroed(g, GL_RGBA32F, width, height),
                        .moments = texture_create_zeroed(g, GL_RGBA32F, width, height),
                        .shares = texture_create_zeroed(g, GL_RGBA32F, width, height)};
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
}
