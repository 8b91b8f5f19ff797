#include "resources/accumulation.h"

accumulation accumulation_create(gpu *g, int width, int height, bool translucent)
{
    return (accumulation){.color = texture_create_zeroed(g, GL_RGBA32F, width, height),
                          .ambient = texture_create_zeroed(g, GL_RGBA32F, width, height),
                          .albedo = texture_create_zeroed(g, GL_RGBA32F, width, height),
                          .guide = texture_create_zeroed(g, GL_RGBA32F, width, height),
                          .light = texture_create_zeroed(g, GL_RGBA32F, width, height),
                          .moments = texture_create_zeroed(g, GL_RGBA32F, width, height),
                          .shares = texture_create_zeroed(g, GL_RGBA32F, width, height),
                          .screened = tile_texture_create(g, GL_RGBA8, width, height),
                          .states = tile_texture_create(g, GL_RGBA32F, width, height),
                          .cover = translucent ? texture_create_zeroed(g, GL_RGBA32F, width, height) : (texture){0}};
}

void accumulation_bind(gpu *g, const accumulation *sums)
{
    uniform_texture(g, "sum_color", sums->color);
    uniform_texture(g, "sum_ambient", sums->ambient);
    uniform_texture(g, "sum_albedo", sums->albedo);
    uniform_texture(g, "sum_guide", sums->guide);
    uniform_texture(g, "sum_light", sums->light);
    uniform_texture(g, "sum_moments", sums->moments);
    uniform_texture(g, "sum_shares", sums->shares);
    uniform_texture(g, "tile_states", sums->states);
    uniform_texture(g, "sum_cover", sums->cover);
    uniform_texture(g, "sum_uncovered", sums->uncovered.id ? sums->uncovered : sums->light);
    uniform_texture(g, "sum_uncovered_moments", sums->uncovered.id ? sums->uncovered_moments : sums->moments);
    uniform_texture(g, "sum_unlit", sums->unlit);
    uniform_texture(g, "sum_weights", sums->weights);
}
