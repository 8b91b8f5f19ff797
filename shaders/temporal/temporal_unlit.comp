#version 450
// Averages a frame's unlit surfaces with their past. They have no noise, so the past is held to the range around the pixel.

#include "lib/grid.glsl"
#include "lib/math.glsl"

uniform sampler2D new_unlit, past_unlit, shifts;
uniform sampler2D pooled_surface; // in w, how many samples the pixel now holds
uniform bool still;
uniform float frame_samples;
uniform writeonly image2D out_unlit;

vec4 texel_at(sampler2D image, ivec2 pixel)
{
    return texelFetch(image, clamp(pixel, ivec2(0), size - 1), 0);
}

// By the Catmull-Rom spline, which blurs little however often it is applied.
vec4 past_at(vec2 at)
{
    vec4 sum = vec4(0.0);
    for (int i = 0; i < 16; i++) {
        ivec2 tap = ivec2(floor(at)) + ivec2(i & 3, i >> 2) - 1;
        vec2 d = abs(vec2(tap) - at);
        vec2 weight = mix((1.5 * d - 2.5) * d * d + 1.0, ((2.5 - 0.5 * d) * d - 4.0) * d + 2.0, greaterThan(d, vec2(1.0)));
        sum += weight.x * weight.y * texel_at(past_unlit, tap);
    }
    return sum;
}

void main()
{
    ivec2 pixel;
    if (!grid_pixel(pixel))
        return;
    vec4 now = texel_at(new_unlit, pixel), low = now, high = now, shift = texel_at(shifts, pixel);
    for (int i = 0; i < 9; i++) {
        vec4 beside = texel_at(new_unlit, pixel + ivec2(i % 3, i / 3) - 1);
        low = min(low, beside);
        high = max(high, beside);
    }
    vec4 past = past_at(vec2(pixel) - (still || shift.z <= 0.0 ? vec2(0.0) : clamp(shift.xy, -1e5, 1e5)));
    float share = frame_samples / texel_at(pooled_surface, pixel).w;
    imageStore(out_unlit, pixel, share < 1.0 ? mix(still ? past : clamp(past, low, high), now, share) : now);
}
