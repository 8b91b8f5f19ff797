#version 450
// variants: DIFFUSE LINEAR LOBES REFRACTION
// The first tier: marches each pixel's ray across the screen, and says what it found and how far it could see.

#define COMPACT_RUNS
#include "lib/tiles.glsl"
#include "resources/ray_results.glsl"
#include "reflections/ssr_march.glsl"

uniform sampler2D source_direct, source_ambient;
uniform usampler2D source_normal, source_color, source_material, source_lobes;
uniform vec4 source_clip; // the source shows nothing beyond this plane

uniform float max_distance, edge_fade, max_roughness;
uniform bool distance_attenuation, trust_thickness, rays_follow;

uniform writeonly image2D out_light;
uniform writeonly uimage2D out_rest;

float receiver_confidence(Surface s)
{
#ifdef DIFFUSE
    return 1.0;
#else
    float roughness = s.material.roughness;
    float fade = max_roughness >= 1.0 || roughness == 0.0 ? 1.0 : saturate((1.0 - roughness / (max_roughness + TINY)) * 10.0);
    return ray_mirror > 0u ? 1.0 : (s.flags & SURFACE_RECEIVES_SSR) != 0u ? fade : 0.0;
#endif
}

float hit_confidence(ivec2 pixel, float reach)
{
    vec2 at = (vec2(pixel) + 0.5) / vec2(hiz_size), border = min(at, 1.0 - at);
    float confidence = smoothstep(0.0, edge_fade + 1e-9, min(border.x, border.y));
    return distance_attenuation ? confidence * square(1.0 - saturate(reach / max_distance)) : confidence;
}

void main()
{
    ivec2 texel;
    if (!grid_pixel(texel))
        return;
    ivec2 pixel = ivec2((vec2(texel) + 0.5) * pixels_per_ray);
    Surface s = surface_at(pixel);
    Path p = pixel_path(s, pixel);
    Ray ray = p.ray;
    float confidence = greatest(p.throughput) > 0.0 && !path_is(p, ESCAPES) ? receiver_confidence(s) : 0.0;
    float reach = max_distance, closing = -dot(source_clip.xyz, ray.direction);
    reach = closing > 0.0 ? clamp(dot(source_clip, vec4(ray.origin, 1.0)) / closing, 0.0, reach) : reach;
    March march = march_project(ray.origin, ray.direction, confidence > 0.0 ? reach : 0.0);
    MarchResult found = march_run(march);

    RayResult answer = NO_RESULT;
    answer.seen = confidence > 0.0 ? march_distance(march, found.seen) : 0.0;
    answer.guessed = found.guessed && !rays_follow;
    if (found.at >= 0.0) {
        uvec4 shape = texelFetch(source_normal, found.pixel, 0), lobes = lobes_at(source_lobes, found.pixel);
        answer.distance = march_distance(march, found.at);
        answer.hit = hit_shade(ray, answer.distance, texelFetch(source_direct, found.pixel, 0),
                               texelFetch(source_ambient, found.pixel, 0).rgb,
                               Packed(shape, texelFetch(source_color, found.pixel, 0), texelFetch(source_material, found.pixel, 0), lobes), true);
        answer.confidence = confidence * hit_confidence(found.pixel, answer.distance);
        // No probe has a better view of a dynamic object.
        answer.guessed = found.guessed && !trust_thickness && ((shape.z & SURFACE_DYNAMIC) == 0u || rays_follow);
        // Lobes are stored as the eye sees them.
        answer.guessed = answer.guessed || (rays_follow && lobes != uvec4(0u));
    }
#ifndef DIFFUSE
    // A mirrored view holds the whole scene, so a ray that stays in its sight to the end has found the sky.
    if (ray_mirror > 0u && found.at < 0.0 && found.seen >= 1.0 && march.reach > 0.0 && !march.leaves_screen)
        answer = RayResult(NO_HIT, HUGE, 1.0, false, HUGE, 0.0);
#endif
    imageStore(out_light, texel, vec4(answer.hit.light, answer.distance));
    imageStore(out_rest, texel, pack_ray_result(answer));
}
