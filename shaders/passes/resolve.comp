#version 450
// Turns the sums of all frames into the linear picture. Its light is premultiplied by coverage.

#include "lib/grid.glsl"
#include "lib/math.glsl"

uniform sampler2D sum_color, sum_ambient, sum_albedo, sum_shares, filtered;
uniform float frames;
uniform bool over; // the picture already holds the layers behind this one
layout(rgba32f) uniform image2D out_color, out_reflection, out_sources;

vec4 lay(vec4 sum, vec4 behind)
{
    vec4 mean = sum / frames;
    return over ? mean + behind * (1.0 - mean.a) : mean;
}

void main()
{
    ivec2 pixel;
    if (!grid_pixel(pixel))
        return;
    vec4 color = texelFetch(sum_color, pixel, 0), rough = texelFetch(sum_ambient, pixel, 0);
    vec4 albedo = texelFetch(sum_albedo, pixel, 0), light = texelFetch(filtered, pixel, 0);
    vec3 reflected = light.rgb / max(light.a, TINY);
    vec3 reflection = rough.rgb + albedo.rgb * reflected;
    vec3 shares = texelFetch(sum_shares, pixel, 0).xyz + vec3(0.0, rough.a, albedo.a);
    imageStore(out_color, pixel, lay(vec4(color.rgb + reflection, color.a), imageLoad(out_color, pixel)));
    imageStore(out_reflection, pixel, lay(vec4(reflection, color.a), imageLoad(out_reflection, pixel)));
    imageStore(out_sources, pixel, lay(vec4(shares, color.a), imageLoad(out_sources, pixel)));
}
