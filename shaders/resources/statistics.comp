#version 450
// Sums the reflection sources of a tile of the picture's pixels, for `stats`.

#include "lib/grid.glsl"

layout(rgba32f) uniform readonly image2D sources, reflection;
uniform ivec2 picture_size;
uniform int tile;
uniform writeonly image2D out_sources, out_traced;

void main()
{
    ivec2 cell;
    if (!grid_pixel(cell))
        return;
    ivec2 first = cell * tile, end = min(first + tile, picture_size);
    vec4 shares = vec4(0.0);
    float traced = 0.0;
    for (int y = first.y; y < end.y; y++) {
        for (int x = first.x; x < end.x; x++) {
            shares += imageLoad(sources, ivec2(x, y));
            traced += imageLoad(reflection, ivec2(x, y)).w;
        }
    }
    imageStore(out_sources, cell, shares);
    imageStore(out_traced, cell, vec4(traced));
}
