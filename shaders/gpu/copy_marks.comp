#version 450
// Copies the marks of the listed tiles.

#include "lib/tiles.glsl"

uniform sampler2D marks;
uniform writeonly image2D out_marks;

void main()
{
    ivec2 pixel;
    if (grid_pixel(pixel) && pixel % TILE == ivec2(0))
        imageStore(out_marks, pixel / TILE, texelFetch(marks, pixel / TILE, 0));
}
