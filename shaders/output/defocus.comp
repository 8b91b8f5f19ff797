#version 450
// variants: UNLIT
// Depth of field for a pinhole's picture. A pixel averages what lies at its own depth or behind over its own blur circle, and
// nearer things then spread over that by theirs. Each circle is read from the level at which it is a few texels wide.

#include "lib/grid.glsl"
#include "lib/math.glsl"

uniform sampler2D levels_color, levels_cover, levels_unlit;
uniform usampler2D widest_radius; // of anything that may be before something else
uniform writeonly image2D out_color, out_cover, out_unlit;

const float REACH = 8.0; // texels of a level

float widest;
int level_count;

struct Sum {
    mat3x4 value;
    float weight;
};

int level_for(float radius)
{
    return int(max(ceil(log2(max(abs(radius), 1.0) / REACH)), 0.0));
}

int level_of(float radius)
{
    return min(level_for(radius), level_count - 1);
}

// With `nearer`, adds what is before the radius `own`, each by its own circle. Else the rest, by that one.
void gather(inout Sum sum, ivec2 pixel, int level, float own, bool nearer)
{
    int column = 0;
    for (int i = 0; i < level; i++)
        column += (size.x - 1 >> i) + 1;
    ivec2 last = size - 1 >> level;
    float texel = float(1 << level), slack = 1.0 + 0.15 * abs(own);
    int reach = int(min(ceil((nearer ? widest : abs(own)) / texel), REACH)) + min(level, 1);
    for (int y = -reach; y <= reach; y++) {
        for (int x = -reach; x <= reach; x++) {
            ivec2 cell = (pixel >> level) + ivec2(x, y), at = clamp(cell, ivec2(0), last) + ivec2(column, 0);
            vec4 color = texelFetch(levels_color, at, 0);
            float radius = max(abs(nearer ? color.w : own), 0.5) / texel, apart = distance((vec2(pixel) + 0.5) / texel, vec2(cell) + 0.5);
            bool counts = nearer ? color.w < own - slack && level_of(color.w) == level : color.w >= own - slack;
            // The divisor is the area under the soft edge.
            float weight = counts ? saturate(radius + 0.5 - apart) / (PI * (radius * radius + 1.0 / 12.0)) : 0.0;
            sum.value[0] += weight * color;
            sum.value[1] += weight * texelFetch(levels_cover, at, 0);
#ifdef UNLIT
            sum.value[2] += weight * texelFetch(levels_unlit, at, 0);
#endif
            sum.weight += weight;
        }
    }
}

void main()
{
    ivec2 pixel;
    if (!grid_pixel(pixel))
        return;
    widest = uintBitsToFloat(texelFetch(widest_radius, ivec2(0), 0).x);
    level_count = level_for(widest) + 1;
    const float FAINT = 1e-6; // the pixel's own say, in case every texel around it holds something nearer
    vec4 own = texelFetch(levels_color, pixel, 0);
    Sum behind = Sum(mat3x4(own, texelFetch(levels_cover, pixel, 0), vec4(0.0)) * FAINT, FAINT), before = Sum(mat3x4(0.0), 0.0);
    gather(behind, pixel, level_of(own.w), own.w, false);
    for (int level = 0; level < level_count; level++)
        gather(before, pixel, level, own.w, true);
    mat3x4 blurred = before.value / max(before.weight, 1.0) + behind.value * (saturate(1.0 - before.weight) / behind.weight);
    imageStore(out_color, pixel, blurred[0]);
    imageStore(out_cover, pixel, blurred[1]);
#ifdef UNLIT
    imageStore(out_unlit, pixel, blurred[2]);
#endif
}
