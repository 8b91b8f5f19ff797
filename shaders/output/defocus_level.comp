#version 450
// variants: FIRST UNLIT
// Makes one level of the pyramid that defocus.comp gathers from. The levels lie side by side. In w of the colour is the radius
// of the blur circle in pixels: below 0 before the plane of focus, and of the nearest thing that the texel holds.

#include "lib/grid.glsl"
#include "lib/math.glsl"

layout(rgba32f) uniform image2D levels_color, levels_cover, levels_unlit;
uniform sampler2D color, cover, unlit, positions;
uniform vec4 depth_plane;
uniform vec2 radius_line; // the radius at a depth d is x + y / d, or in an orthographic view x + y d
uniform bool orthographic;
uniform float most_radius;
uniform int column, finer_column;
uniform ivec2 finer_size;

float radius_at(ivec2 pixel)
{
    vec4 position = texelFetch(positions, clamp(pixel, ivec2(0), size - 1), 0);
    float depth = position.w > 0.0 ? max(dot(depth_plane, vec4(position.xyz, 1.0)), TINY) : 1e15;
    return clamp(radius_line.x + radius_line.y * (orthographic ? depth : 1.0 / depth), -most_radius, most_radius);
}

void main()
{
    ivec2 pixel;
    if (!grid_pixel(pixel))
        return;
    mat3x4 mean = mat3x4(0.0);
    float radius = HUGE;
#ifdef FIRST
    mean[0] = texelFetch(color, pixel, 0);
    mean[1] = texelFetch(cover, pixel, 0);
#ifdef UNLIT
    mean[2] = texelFetch(unlit, pixel, 0);
#endif
    // A pixel on an outline holds some of what its centre misses.
    for (int i = 0; i < 9; i++)
        radius = min(radius, radius_at(pixel + ivec2(i % 3, i / 3) - 1));
#else
    for (int i = 0; i < 4; i++) {
        ivec2 at = min(2 * pixel + ivec2(i & 1, i >> 1), finer_size - 1) + ivec2(finer_column, 0);
        vec4 finer = imageLoad(levels_color, at);
        mean[0] += 0.25 * finer;
        mean[1] += 0.25 * imageLoad(levels_cover, at);
#ifdef UNLIT
        mean[2] += 0.25 * imageLoad(levels_unlit, at);
#endif
        radius = min(radius, finer.w);
    }
#endif
    pixel.x += column;
    imageStore(levels_color, pixel, vec4(mean[0].rgb, radius));
    imageStore(levels_cover, pixel, mean[1]);
#ifdef UNLIT
    imageStore(levels_unlit, pixel, mean[2]);
#endif
}
