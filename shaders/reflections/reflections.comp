#version 450
// variants: LOOKUPS SCREENS DYNAMIC LOBES REFRACTION RAYS TRACED_ALL NO_PROBES
// Finishes each pixel's reflection ray through the hierarchy, and adds it to the pixel's sums.

#extension GL_ARB_shader_group_vote : require
#define COMPACT_RUNS
#include "lib/tiles.glsl"
#include "resources/albedo_split.glsl"
#include "resources/hierarchy_path.glsl"

uniform sampler2D gbuffer_ambient;
uniform int most_hits;
uniform float frame_share; // of one ray

layout(rgba32f) uniform image2D sum_light;   // weighted light, weight
layout(rgba32f) uniform image2D sum_moments; // weighted squared luminance, nearness and roughness of hits; the share of world-space rays
layout(rgba32f) uniform image2D sum_shares;  // of planar mirrors, the screen with world-space rays, and probes; the weight that hits something from a catcher

void main()
{
    ivec2 pixel;
    if (!grid_pixel(pixel))
        return;
    Surface s = surface_at(pixel);
    ivec2 sender = pixel;
    RayResult screen = borrow_ray_result(s, sender);
    Path p = pixel_path(s, sender);
    // A ray drawn below the horizon grazes it instead, and counts only for a pixel that has no other.
    float weight = s.material.refracted ? 1.0 : max(p.throughput.x, 1e-5);
    vec3 tint = s.material.refracted ? p.throughput : vec3(weight);
    p.throughput = vec3(sends_ray(s));
    sender_ambient = texelFetch(gbuffer_ambient, pixel, 0).rgb;
    Followed path = path_follow(p, s.position, screen, ray_random(pixel, ray_index, 1u), most_hits);
    if (!sends_ray(s))
        return;

    bool catcher = (s.flags & SURFACE_CATCHER) != 0u;
    vec3 light = (path.light + (catcher ? 0.0 : path.sky) * path.skylight) * tint + sampled_light_at(pixel);
    float albedo = luminance(split_albedo(s, toward_eye(s.position)).traced) * s.alpha;
    float squared = square(min(luminance(light), 1e12)) / max(weight, 0.01);
    float caught = catcher ? saturate(1.0 - path.sky) * weight * albedo : 0.0;
    vec3 shares = (ray_mirror > 0u ? vec3(path.share.x, 0.0, path.share.y) : vec3(0.0, path.share.xy)) + vec3(0.0, path.share.z, 0.0);
    float part = traced_share(s.material) * s.alpha * frame_share;
    // The shape of glass says little of where its rays go, so the filter is left to judge by their noise alone.
    vec2 reach = s.material.refracted ? vec2(0.0, REFRACTED_BLUR) : vec2(path.nearness, path.blur);
    imageStore(sum_light, pixel, imageLoad(sum_light, pixel) + vec4(light, weight) * albedo);
    imageStore(sum_moments, pixel,
               imageLoad(sum_moments, pixel) + vec4(squared, reach * weight, 0.0) * albedo + vec4(0.0, 0.0, 0.0, path.share.z * part));
    imageStore(sum_shares, pixel, imageLoad(sum_shares, pixel) + vec4(shares * part, caught));
}
