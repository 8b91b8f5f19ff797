#version 450
// Decides, after the first few frames, which tiles of lib/tiles.glsl need no more reflection rays: those where the
// filter will leave no visible noise.

#include "lib/grid.glsl"
#include "lib/math.glsl"

layout(rgba32f) uniform readonly image2D sum_color, sum_albedo, sum_guide, sum_light, sum_moments;
uniform ivec2 picture_size;
uniform float rays_so_far;
uniform float tolerance; // relative to a pixel's brightness
uniform writeonly image2D out_marks; // 1 where rays are still needed

// The squared relative error that would be left at a pixel.
float error_left(ivec2 pixel)
{
    vec4 light = imageLoad(sum_light, pixel), moments = imageLoad(sum_moments, pixel);
    float albedo = luminance(imageLoad(sum_albedo, pixel).rgb), mean = luminance(light.rgb) / max(light.a, TINY);
    float variance = max(moments.x / max(light.a, TINY) - square(mean), 0.0) / (rays_so_far - 1.0);
    float alpha = square(imageLoad(sum_guide, pixel).w / max(albedo, TINY));
    float pooled = 1.0 + min(square(100.0 * alpha), 100.0) / (1.0 + 400.0 * moments.y / max(light.a, TINY));
    float brightness = luminance(imageLoad(sum_color, pixel).rgb) + albedo * mean;
    // A later frame may find a glossy surface in a pixel that has shown none so far.
    return light.a > 0.0 ? variance * square(albedo) / (pooled * square(brightness) + TINY) : HUGE;
}

void main()
{
    ivec2 tile;
    if (!grid_pixel(tile))
        return;
    // A tile that the picture's border cuts has too few pixels to judge by.
    ivec2 first = tile * ivec2(8, 4);
    float budget = 32.0 * square(tolerance), error = all(lessThanEqual(first + ivec2(8, 4), picture_size)) ? 0.0 : HUGE;
    for (int i = 0; i < 32 && error <= budget; i++)
        error += error_left(first + ivec2(i & 7, i >> 3));
    imageStore(out_marks, tile, vec4(error > budget));
}
