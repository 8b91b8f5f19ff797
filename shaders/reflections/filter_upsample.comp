#version 450
// Gives every pixel of a half_rate tile the reflection of those that sent a ray.

#include "lib/tiles.glsl"

layout(rgba32f) uniform readonly image2D lights;
layout(rgba32f) uniform image2D sum_moments, sum_shares;
uniform writeonly image2D out_light;

void main()
{
    ivec2 pixel;
    if (!grid_pixel(pixel))
        return;
    ivec2 low = pixel & ~1, high = pixel + (pixel & 1);
    imageStore(out_light, pixel, 0.25 * (imageLoad(lights, low) + imageLoad(lights, ivec2(high.x, low.y)) +
                                         imageLoad(lights, ivec2(low.x, high.y)) + imageLoad(lights, high)));
    if (pixel != low) {
        imageStore(sum_moments, pixel, imageLoad(sum_moments, low));
        imageStore(sum_shares, pixel, imageLoad(sum_shares, low));
    }
}
