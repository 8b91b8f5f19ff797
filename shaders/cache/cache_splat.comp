#version 450
// Walks each path from its end back to the eye, and adds the light that arrives at each vertex to the sums of its cell.

#extension GL_ARB_shader_group_vote : require
#include "cache/vertices.glsl"
#include "lib/grid.glsl"
#include "resources/irradiance_cache.glsl"

layout(rgba32ui) uniform readonly uimage2D vertices;
layout(r32ui) uniform uimage2D sums;
uniform bool of_direct;
uniform bool whole_paths; // a vertex passes on the light of its own ray, and not its cell's mean

// The slot holds the scale that the last round found. A sample may have grown past it, and is then cut.
void splat(ivec2 slot, vec3 light)
{
    float scale = texelFetch(cache_direct, slot, 0).w;
    uvec3 fixed_point = uvec3(min(light * scale, 1.0) * (2e9 / max(texelFetch(cache_indirect, slot, 0).w, 1.0)) + 0.5);
    for (int i = 0; i < 3; i++)
        imageAtomicAdd(sums, sum_texel(slot, i), fixed_point[i]);
    imageAtomicAdd(sums, sum_texel(slot, SUM_COUNT), 1u);
    imageAtomicMax(sums, sum_texel(slot, SUM_GREATEST), floatBitsToUint(greatest(light)));
}

void main()
{
    ivec2 path;
    if (!grid_pixel(path))
        return;
    int end = 0;
    for (int depth = 0; depth + 1 < CACHE_PATH_VERTICES; depth++)
        end += int(end == depth && imageLoad(vertices, vertex_texel(path, depth, 1)).w != LEAVES_NOT);

    // A vertex in an empty cell borrows from the one before it, which has yet to come: so much is owed.
    vec3 arriving = vec3(0.0), owed = vec3(0.0);
    for (int depth = end; depth >= 0; depth--) {
        uvec4 light = imageLoad(vertices, vertex_texel(path, depth, 0)), albedo = imageLoad(vertices, vertex_texel(path, depth, 1));
        vec3 onward = uintBitsToFloat(imageLoad(vertices, vertex_texel(path, depth, of_direct ? 3 : 2)).rgb);
        ivec2 slot = cache_find(light.w);
        vec4 mean = slot.x < 0 ? vec4(0.0) : texelFetch(cache_indirect, max(slot, 0), 0);
        bool diffuse = albedo.w == LEAVES_DIFFUSELY;
        vec3 sampled = arriving + owed * mean.rgb + onward;
        if (diffuse && slot.x >= 0)
            splat(slot, max(of_direct ? onward : sampled, 0.0));
        vec3 weight = albedo.w == LEAVES_OTHERWISE ? onward : vec3(0.0), reflected = uintBitsToFloat(albedo.rgb);
        arriving = uintBitsToFloat(light.rgb) + reflected * (diffuse && (whole_paths || slot.x < 0) ? sampled : mean.rgb) + weight * arriving;
        owed = (diffuse || slot.x >= 0 ? vec3(0.0) : reflected) + weight * owed;
    }
}
