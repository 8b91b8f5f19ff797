#version 450
// Turns each cell's sums into its mean, and clears them. The count goes in w of the indirect light, and the scale for the
// next round in w of the direct.

#include "cache/vertices.glsl"
#include "lib/grid.glsl"

layout(r32ui) uniform uimage2D sums;
layout(rgba32f) uniform image2D cache_direct, cache_indirect;
uniform bool of_direct;
uniform bool first; // the sums had no scale yet

const float HEADROOM = 4.0;

void main()
{
    ivec2 slot;
    if (!grid_pixel(slot))
        return;
    uint held[CACHE_SUMS];
    for (int i = 0; i < CACHE_SUMS; i++) {
        held[i] = imageLoad(sums, sum_texel(slot, i)).x;
        imageStore(sums, sum_texel(slot, i), uvec4(0u));
    }
    vec4 direct = imageLoad(cache_direct, slot), indirect = imageLoad(cache_indirect, slot);
    vec3 mean = first || direct.w == 0.0 ? vec3(0.0) : vec3(held[0], held[1], held[2]) / 2e9 / direct.w;
    float most = uintBitsToFloat(held[SUM_GREATEST]);
    imageStore(cache_direct, slot, vec4(of_direct ? mean : direct.rgb, most > 1e-30 ? 1.0 / (HEADROOM * most) : 0.0));
    imageStore(cache_indirect, slot, vec4(of_direct ? indirect.rgb : mean, held[SUM_COUNT]));
}
