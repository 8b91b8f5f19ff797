#version 450
// Copies each pixel's instance from a visibility buffer to a table, for the host to read.

#include "lib/grid.glsl"

uniform usampler2D visibility;
uniform writeonly uimageBuffer out_instances;

void main()
{
    ivec2 pixel;
    if (grid_pixel(pixel))
        imageStore(out_instances, pixel.y * size.x + pixel.x, texelFetch(visibility, pixel, 0));
}
