#version 450
// Sums the reflection sources of a tile of the picture's pixels, for `stats`.

#include "lib/grid.glsl"

layout(rgba32f) uniform readonly image2D sources, reflection;
uniform ivec2 picture_size;
uniform int tile;
uniform writeonly imageBuffer out_sums;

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
    int first_texel = 2 * (cell.y * size.x + cell.x);
    imageStore(out_sums, first_texel, shares);
    imageStore(out_sums, first_texel + 1, vec4(traced));
}
