#version 450
// Walks each path from its end back to the eye, and adds the light that arrives at each vertex to the sums of its cell.

#extension GL_ARB_shader_group_vote : require
#include "cache/vertices.glsl"
#include "lib/grid.glsl"
#include "resources/irradiance_cache.glsl"

layout(rgba32ui) uniform readonly uimage2D vertices;
layout(r32ui) uniform uimage2D sums;
uniform bool of_direct;
uniform float head_start; // so many samples of each cell count as the path's own, which brings light into crevices sooner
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

    // A path learns nothing from its own samples. As far as the cell that it ends in has no others, it borrows from those before.
    uint last_key = imageLoad(vertices, vertex_texel(path, end, 0)).w;
    float own_samples = 0.0;
    vec3 borrowed = vec3(head_start > 1.0 ? cache_typical() : 0.0);
    for (int depth = 0; depth < end; depth++) {
        uint key = imageLoad(vertices, vertex_texel(path, depth, 0)).w;
        Cached cell = cache_read(cache_find(key == last_key ? 0u : key));
        own_samples += float(key == last_key);
        borrowed = cell.samples > 0.0 ? mix(cell.indirect, borrowed, borrowed == vec3(0.0) ? 0.0 : saturate((1.0 + head_start) / cell.samples)) : borrowed;
    }

    vec3 arriving = vec3(0.0);
    for (int depth = end; depth >= 0; depth--) {
        uvec4 light = imageLoad(vertices, vertex_texel(path, depth, 0)), albedo = imageLoad(vertices, vertex_texel(path, depth, 1));
        vec3 onward = uintBitsToFloat(imageLoad(vertices, vertex_texel(path, depth, of_direct ? 3 : 2)).rgb);
        ivec2 slot = cache_find(light.w);
        Cached cell = cache_read(slot);
        float doubt = depth == end && borrowed != vec3(0.0) ? saturate((own_samples + head_start) / (cell.samples + 1e-3)) : 0.0;
        vec3 mean = mix(cell.indirect, borrowed, doubt), sampled = arriving + onward;
        bool diffuse = albedo.w == LEAVES_DIFFUSELY;
        if (diffuse && slot.x >= 0)
            splat(slot, max(of_direct ? onward : sampled, 0.0));
        arriving = uintBitsToFloat(light.rgb) + uintBitsToFloat(albedo.rgb) * (diffuse && (whole_paths || slot.x < 0) ? sampled : mean) +
                   (albedo.w == LEAVES_OTHERWISE ? onward * arriving : vec3(0.0));
    }
}
