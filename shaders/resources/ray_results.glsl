// The hand-over between the passes that follow one ray.

#include "resources/hits.glsl"

layout(rgba32f) uniform readonly image2D result_light;
layout(rgba32ui) uniform readonly uimage2D result_rest;
uniform bool results_valid;
uniform float result_trust; // the part of what the screen saw free that later tiers need not check
uniform vec2 pixels_per_ray;

// What the screen, and after it world-space rays, hand to the later tiers.
struct RayResult {
    Hit hit;
    float distance;   // HUGE for the sky
    float confidence; // 0 for no hit
    bool guessed;     // the ray met a side of an object that the screen does not show, or with no hit, may have
    float seen;       // the ray is known to be free up to here
    float traced;     // the part of the confidence that is from world-space rays
};

const RayResult NO_RESULT = RayResult(NO_HIT, 0.0, 0.0, false, 0.0, 0.0);

uvec4 pack_ray_result(RayResult a)
{
    uint low = uint(a.confidence * 127.0 + 0.5) << 1 | uint(a.guessed);
    return uvec4(floatBitsToUint(a.seen) & ~0xffu | low, pack_direction(a.hit.normal), packUnorm2x16(a.hit.onward.rg),
                 packUnorm2x16(vec2(a.hit.onward.b, 0.0)) | packUnorm4x8(vec4(0.0, 0.0, sqrt(a.hit.roughness), a.traced)));
}

RayResult unpack_ray_result(vec4 light, uvec4 rest)
{
    vec4 onward = vec4(unpackUnorm2x16(rest.z), unpackUnorm2x16(rest.w));
    vec2 last = unpackUnorm4x8(rest.w).zw;
    return RayResult(Hit(light.rgb, onward.rgb, unpack_direction(rest.y), square(last.x)), light.a,
                        float(int(rest.x >> 1 & 127u)) / 127.0, (rest.x & 1u) != 0u, uintBitsToFloat(rest.x & ~0xffu), last.y);
}

RayResult ray_result(ivec2 texel)
{
    RayResult answer = unpack_ray_result(imageLoad(result_light, texel), imageLoad(result_rest, texel));
    if (!results_valid)
        answer = NO_RESULT;
    return answer;
}

// At a reduced resolution a pixel borrows the screen's answer to a neighbour, if that lies on the same surface.
RayResult borrow_ray_result(Surface s, inout ivec2 pixel)
{
    ivec2 texel = ivec2((vec2(pixel) + 0.5) / pixels_per_ray), lender = ivec2((vec2(texel) + 0.5) * pixels_per_ray);
    uvec4 shape = texelFetch(gbuffer_normal, lender, 0);
    RayResult answer = ray_result(texel);
    if (shape.z >> SURFACE_FLAG_BITS == s.object_id && (lender == pixel || dot(unpack_direction(shape.x), s.normal) > 0.9))
        pixel = lender;
    else
        answer = NO_RESULT;
    return answer;
}

// The hit of a later tier overrules the screen's if it comes so much earlier.
float screen_margin(Ray ray, RayResult screen)
{
    return 0.05 * screen.distance + 4.0 * ray.footprint;
}
