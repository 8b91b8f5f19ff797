#version 450
// Sums a tile of the picture's pixels: their reflection sources, for `stats`, and their light, for automatic exposure.

#include "lib/grid.glsl"
#include "lib/math.glsl"

layout(rgba32f) uniform readonly image2D sources, color, cover, reflection;
uniform ivec2 picture_size;
uniform int tile;
uniform writeonly image2D out_sources, out_light;

void main()
{
    ivec2 cell;
    if (!grid_pixel(cell))
        return;
    ivec2 first = cell * tile, end = min(first + tile, picture_size);
    vec4 shares = vec4(0.0);
    vec2 light = vec2(0.0);
    float traced = 0.0;
    for (int y = first.y; y < end.y; y++) {
        for (int x = first.x; x < end.x; x++) {
            shares += imageLoad(sources, ivec2(x, y));
            traced += imageLoad(reflection, ivec2(x, y)).w;
            // The root keeps a lamp in view from darkening all else. Shadows on a catcher, and glass, count for little.
            float opacity = square(luminance(imageLoad(cover, ivec2(x, y)).rgb));
            light += vec2(sqrt(max(luminance(imageLoad(color, ivec2(x, y)).rgb), 0.0)), 1.0) * square(opacity);
        }
    }
    imageStore(out_sources, cell, shares);
    imageStore(out_light, cell, vec4(light, traced, 0.0));
}
