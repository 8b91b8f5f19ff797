#version 450
// variants: FIRST
// Marks the inactive tiles in which this frame sees something new; in the FIRST, anything. The planes of the others move
// with the jitter, as if they had been drawn again.

#include "lib/tiles.glsl"
#include "resources/hiz.glsl"

layout(rg32ui) uniform readonly uimage2D visibility, first_visibility;
layout(rgba32f) uniform image2D planes;
uniform sampler2D depths;
uniform vec2 shift;
uniform writeonly image2D out_marks;

void main()
{
    ivec2 pixel;
    if (!grid_pixel(pixel))
        return;
    uint instance = imageLoad(visibility, pixel).x;
#ifdef FIRST
    bool changed = instance != 0u;
#else
    vec4 plane = imageLoad(planes, pixel);
    float depth = plane.x + dot(plane.yz, shift);
    bool moved = abs(texelFetch(depths, pixel, 0).x - depth) > abs(plane.y) + abs(plane.z) + 0.002 * depth;
    bool changed = instance != imageLoad(first_visibility, pixel).x || (moved && plane.x > 0.0);
    imageStore(planes, pixel, vec4(depth, plane.yz, plane.w >= NO_BACK ? plane.w : plane.w == plane.x ? depth : min(plane.w, depth)));
#endif
    if (changed)
        imageStore(out_marks, pixel / TILE, vec4(1.0));
}
