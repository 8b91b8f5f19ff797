#version 450
// Builds one level of the depth pyramid from the level below.

#include "lib/depth_pyramid.glsl"
#include "lib/grid.glsl"

layout(rgba32f) uniform image2D pyramid;
uniform int level;

// The nearest front and the farthest back anywhere in a texel.
vec2 extent(ivec2 cell)
{
    ivec2 last = (pyramid_size - 1) >> (level - 1);
    vec4 depth = imageLoad(pyramid, pyramid_texel(min(cell, last), level - 1));
    float slope = abs(depth.y) + abs(depth.z);
    // A plane is hit up to a pixel after the ray crossed it, hence the whole slope behind.
    return vec2(depth.x + 0.5 * slope, depth.w >= NO_BACK ? NO_BACK : min(depth.w, depth.x - slope));
}

void main()
{
    ivec2 cell;
    if (!grid_pixel(cell))
        return;
    vec2 a = extent(2 * cell), b = extent(2 * cell + ivec2(1, 0));
    vec2 c = extent(2 * cell + ivec2(0, 1)), d = extent(2 * cell + 1);
    imageStore(pyramid, pyramid_texel(cell, level),
               vec4(max(max(a.x, b.x), max(c.x, d.x)), 0.0, 0.0, min(min(a.y, b.y), min(c.y, d.y))));
}
