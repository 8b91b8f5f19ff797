#version 450
// Turns the sums of all frames into the linear picture. Its light is premultiplied by coverage.

#include "lib/grid.glsl"
#include "lib/math.glsl"

uniform sampler2D sum_color, sum_ambient, sum_albedo, sum_moments, filtered;
uniform float frames;
uniform writeonly image2D out_color, out_reflection, out_sources;

void main()
{
    ivec2 pixel;
    if (!grid_pixel(pixel))
        return;
    vec4 color = texelFetch(sum_color, pixel, 0), rough = texelFetch(sum_ambient, pixel, 0);
    vec4 albedo = texelFetch(sum_albedo, pixel, 0), light = texelFetch(filtered, pixel, 0);
    vec3 reflected = light.rgb / max(light.a, TINY);
    vec3 reflection = rough.rgb + albedo.rgb * reflected;
    vec2 share = texelFetch(sum_moments, pixel, 0).zw + vec2(rough.a, albedo.a);
    imageStore(out_color, pixel, vec4(color.rgb + reflection, color.a) / frames);
    imageStore(out_reflection, pixel, vec4(reflection, color.a) / frames);
    imageStore(out_sources, pixel, vec4(0.0, share, color.a) / frames);
}
