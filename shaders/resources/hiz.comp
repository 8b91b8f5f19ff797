#version 450
// Builds one level of the depth hiz from the level below.

#include "resources/hiz.glsl"
#include "lib/grid.glsl"

layout(rgba32f) uniform image2D hiz;
uniform int level;

// A child's plane, and the farthest back anywhere in it.
vec4 child(ivec2 cell, ivec2 which)
{
    ivec2 at = 2 * cell + which, last = (hiz_size - 1) >> (level - 1);
    vec4 depth = all(lessThanEqual(at, last)) ? imageLoad(hiz, hiz_texel(at, level - 1)) : NO_DEPTH;
    // A pixel is hit up to a pixel after the ray crossed its plane, hence the whole slope.
    float back = level > 1 || depth.w >= NO_BACK ? depth.w : min(depth.w, depth.x - abs(depth.y) - abs(depth.z));
    return vec4(depth.xyz, back);
}

// The depth at the cell's centre that puts a plane of some slope in front of a child.
float cover(vec4 depth, vec2 centre, vec2 slope, float half_side)
{
    return depth == NO_DEPTH ? NO_DEPTH.x : depth.x - dot(slope, centre) + dot(abs(depth.yz - slope), vec2(half_side));
}

float cover_all(mat4 children, vec2 slope, float h)
{
    return max(max(cover(children[0], vec2(-h, -h), slope, h), cover(children[1], vec2(h, -h), slope, h)),
               max(cover(children[2], vec2(-h, h), slope, h), cover(children[3], vec2(h, h), slope, h)));
}

void main()
{
    ivec2 cell;
    if (!grid_pixel(cell))
        return;
    mat4 children = mat4(child(cell, ivec2(0, 0)), child(cell, ivec2(1, 0)), child(cell, ivec2(0, 1)), child(cell, ivec2(1, 1)));
    vec4 nearest = children[0];
    float back = nearest.w;
    for (int i = 1; i < 4; i++) {
        nearest = children[i].x > nearest.x ? children[i] : nearest;
        back = min(back, children[i].w);
    }
    float half_side = 0.25 * float(1 << level);
    float sloped = cover_all(children, nearest.yz, half_side), level_with_screen = cover_all(children, vec2(0.0), half_side);
    imageStore(hiz, hiz_texel(cell, level),
               sloped < level_with_screen ? vec4(sloped, nearest.yz, back) : vec4(level_with_screen, 0.0, 0.0, back));
}
