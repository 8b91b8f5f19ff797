#version 450
// variants: TRANSLUCENT
// Marks the tiles in which a pixel differs from a neighbour, so that more jittered frames would change it; and apart, those
// whose reflection is sharp enough for the jitter to show in it.

#include "lib/tiles.glsl"
#include "lib/math.glsl"

layout(rgba32f) uniform readonly image2D sum_color, sum_albedo, sum_guide, sum_cover;
uniform float tolerance; // relative to the two
uniform writeonly image2D out_marks, out_sharp;

bool differ(vec3 own, vec3 other, float floor)
{
    return greatest(abs(own - other)) > tolerance * (greatest(max(own, other)) + floor);
}

bool differs_from(ivec2 pixel, ivec2 other)
{
    vec4 own = imageLoad(sum_color, pixel), beside = imageLoad(sum_color, other);
    bool found = differ(own.rgb, beside.rgb, 0.0) || abs(own.a - beside.a) > tolerance * max(own.a, beside.a);
    // The guide is the normal, times the strength of the reflection.
    vec3 own_guide = imageLoad(sum_guide, pixel).xyz, guide_beside = imageLoad(sum_guide, other).xyz;
    found = found || distance(own_guide, guide_beside) > 2.0 * tolerance * (length(own_guide) + 0.02 * own.a);
    found = found || differ(imageLoad(sum_albedo, pixel).rgb, imageLoad(sum_albedo, other).rgb, 0.1 * own.a);
#ifdef TRANSLUCENT
    found = found || differ(imageLoad(sum_cover, pixel).rgb, imageLoad(sum_cover, other).rgb, 0.3 * own.a);
#endif
    return found;
}

bool reflects_sharply(ivec2 pixel, ivec2 other)
{
    vec4 own = imageLoad(sum_guide, pixel), beside = imageLoad(sum_guide, other);
    float alpha = square(own.w) / max(dot(own.xyz, own.xyz), TINY);
    return own.xyz != vec3(0.0) && alpha < max(0.009, 2.0 * distance(unit(own.xyz), unit(beside.xyz)));
}

void main()
{
    ivec2 pixel;
    if (!grid_pixel(pixel))
        return;
    // Each pixel looks at one diagonal neighbour: away from the middle of its tile, so that a border is seen from both
    // sides, but for half of the inner pixels, which look across the middle.
    ivec2 within = pixel % TILE, outward = mix(ivec2(1), ivec2(-1), lessThan(within, TILE / 2));
    outward *= ((pixel.x ^ pixel.y) & 1) == 0 && within.x % 7 != 0 && within.y % 3 != 0 ? -1 : 1;
    ivec2 other = clamp(pixel + outward, ivec2(0), size - 1);
    if (differs_from(pixel, other) || other == pixel)
        imageStore(out_marks, pixel / TILE, vec4(1.0));
    if (reflects_sharply(pixel, other))
        imageStore(out_sharp, pixel / TILE, vec4(1.0));
}
