#version 450
// Adds the unlit surfaces of one jittered frame to their own sum. The sum of colour holds them too, so that adaptive sampling
// sees their edges.

#include "lib/gbuffer.glsl"
#include "lib/tiles.glsl"
#include "resources/tile_states.glsl"

layout(rgba32f) uniform image2D sum_unlit;

void main()
{
    ivec2 pixel;
    if (!grid_pixel(pixel))
        return;
    Surface s = surface_at(pixel);
    vec4 shown = s.footprint > 0.0 && !s.material.lit ? vec4(s.emission, 1.0) * s.alpha : vec4(0.0);
    imageStore(sum_unlit, pixel, imageLoad(sum_unlit, pixel) * tile_state(pixel).kept + shown);
}
