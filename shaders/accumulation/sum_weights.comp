#version 450
// Adds up the weights of the frames that a pixel's sums stand for, those that saw no surface included.

#include "lib/grid.glsl"
#include "lib/sample_weights.glsl"
#include "resources/tile_states.glsl"

uniform float frames; // so far, with this one
layout(r32f) uniform image2D sum_weights;

void main()
{
    ivec2 pixel;
    if (!grid_pixel(pixel))
        return;
    TileState state = tile_state(pixel);
    if (state.frames == frames || state.frames == 0.0)
        imageStore(sum_weights, pixel, imageLoad(sum_weights, pixel) * max(state.kept, 1.0) + sample_weight(pixel));
}
