#version 450
// Estimates the squared error of the displayed pixels in a tile, from two independent halves of their samples.

#include "lib/grid.glsl"
#include "lib/tonemap.glsl"

layout(rgba32f) uniform readonly image2D color, odd;
uniform ivec2 picture_size;
uniform int tile, tonemap_kind;
uniform float gain;
uniform float odd_share; // of the samples
uniform writeonly image2D out_errors;

vec3 displayed(vec3 light)
{
    return srgb_encode(tonemap(tonemap_kind, max(light * gain, 0.0)));
}

void main()
{
    ivec2 cell;
    if (!grid_pixel(cell))
        return;
    ivec2 first = cell * tile, end = min(first + tile, picture_size);
    float squares = 0.0;
    for (int y = first.y; y < end.y; y++) {
        for (int x = first.x; x < end.x; x++) {
            vec3 some = imageLoad(odd, ivec2(x, y)).rgb;
            vec3 others = (imageLoad(color, ivec2(x, y)).rgb - some * odd_share) / (1.0 - odd_share);
            vec3 difference = displayed(some) - displayed(others);
            squares += dot(difference, difference) / 3.0;
        }
    }
    imageStore(out_errors, cell, vec4(squares * odd_share * (1.0 - odd_share)));
}
