#version 450
// Sums the reflection sources of a block of pixels, for `stats`.

#include "lib/grid.glsl"

uniform sampler2D sources;
uniform ivec2 picture_size;
uniform int block;
uniform writeonly image2D out_sums;

void main()
{
    ivec2 cell;
    if (!grid_pixel(cell))
        return;
    ivec2 first = cell * block, end = min(first + block, picture_size);
    vec4 sum = vec4(0.0);
    for (int y = first.y; y < end.y; y++)
        for (int x = first.x; x < end.x; x++)
            sum += texelFetch(sources, ivec2(x, y), 0);
    imageStore(out_sums, cell, sum);
}
