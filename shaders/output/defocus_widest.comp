#version 450
// Finds the picture's widest blur circle. Floats that are not negative have the order of their bits.

#include "lib/grid.glsl"

layout(rgba32f) uniform readonly image2D levels_color;
uniform ivec2 picture_size;
uniform int block; // the side of each thread's square of pixels
layout(r32ui) uniform uimage2D out_widest;

void main()
{
    ivec2 cell;
    if (!grid_pixel(cell))
        return;
    ivec2 first = cell * block, end = min(first + block, picture_size);
    float widest = 0.0;
    for (int y = first.y; y < end.y; y++)
        for (int x = first.x; x < end.x; x++)
            widest = max(widest, abs(imageLoad(levels_color, ivec2(x, y)).w));
    imageAtomicMax(out_widest, ivec2(0), floatBitsToUint(widest));
}
