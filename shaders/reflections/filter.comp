#version 450
// variants: BLUR CATCHERS REFRACTION
// One round of an a-trous filter over reflected light, before it is weighted by the material.
//
// A neighbour counts as far as its lobe covers the same things as this pixel's. That depends on roughness, curvature
// and how near the hits are, so a reflection stays sharp at a contact. With BLUR, each round is instead the next tier
// of a Gaussian blur, and roughness says how many tiers a pixel takes.

#include "lib/gbuffer.glsl"
#include "lib/tiles.glsl"

layout(rgba32f) uniform readonly image2D lights, lobes, positions;
uniform sampler2D noises;
uniform writeonly image2D out_light;
layout(rgba32f) uniform readonly image2D caught; // in w; it is filtered like the light
uniform writeonly image2D out_caught;

uniform int stride;
uniform float pooled_rays, lobe_share, firefly;
uniform float tier, tier_count;

float brightness(vec4 light)
{
    return luminance(light.rgb) / max(light.a, TINY);
}

// Dispersion gives each colour an edge of its own, and blue's hardly shows in the luminance. Between two strengths of one
// colour this is the difference in brightness.
float colour_difference(vec4 own, vec4 other)
{
    vec3 a = own.rgb / max(own.a, TINY), b = other.rgb / max(other.a, TINY);
    return max(greatest(abs(a - b) * min(luminance(a + b) / max(a + b, TINY), 1.0)), abs(luminance(a - b)));
}

void main()
{
    ivec2 pixel;
    if (!grid_pixel(pixel))
        return;
    vec4 own = imageLoad(lights, pixel), lobe = imageLoad(lobes, pixel), position = imageLoad(positions, pixel);
    vec4 noise = texelFetch(noises, pixel, 0);
    vec3 normal = unit(lobe.xyz + toward_eye(position.xyz));
    float width = lobe_share * (square(lobe.w) + 0.5 * square(noise.z)) + 1e-5, nearness = noise.y / max(position.w, TINY);
    // Where rare, bright rays make the noise far greater than the light, a blur is the lesser evil.
    width *= 1.0 + firefly * min(noise.w, 30.0);
    // At a grazing angle the lobe is a streak, narrow across the plane of incidence.
    vec3 across = unit(cross(normal, lobe.xyz));
    float narrowing = 1.0 / max(square(dot(normal, lobe.xyz)), 0.01) - 1.0;
    // A wide lobe has no fine detail to keep.
    float tolerance = noise.x / pooled_rays * (1.0 + square(12.0 * square(lobe.w))) + square(0.01 * brightness(own)) + TINY;

    vec4 sum = own;
    float total = 1.0, hits = imageLoad(caught, pixel).w;
    ivec2 last = size - 1;
    bool pools = lobe.w + noise.z > 0.0;
    for (int i = 0; i < 8; i++) {
        int tap = i < 4 ? i : i + 1;
        ivec2 offset = ivec2(tap % 3, tap / 3) - 1, wanted = pixel + offset * stride, at = clamp(wanted, ivec2(0), last);
        vec4 other = imageLoad(lights, at), other_lobe = imageLoad(lobes, at), other_position = imageLoad(positions, at);
        vec3 apart = other_position.w * position.w > 0.0 ? other_position.xyz - position.xyz : vec3(0.0);
        float unlike = square((other_lobe.w - lobe.w) / (0.1 * lobe.w + 0.01)) +
                       8.0 * square((1.0 - 0.8 * lobe.w) * dot(apart, normal)) / (dot(apart, apart) + square(position.w) + TINY);
#ifdef BLUR
        unlike += square(length(other_lobe.xyz - lobe.xyz) / (2.0 * square(lobe.w) + 0.05));
#else
        vec3 shift = other_lobe.xyz - lobe.xyz, sideways = (apart - lobe.xyz * dot(apart, lobe.xyz)) * nearness;
        shift += dot(shift, sideways) < 0.0 ? -sideways : sideways;
        unlike += (dot(shift, shift) + square(dot(shift, across)) * narrowing) / square(width);
        // A pixel whose rays carry little weight has little say.
        float say = saturate(2.0 * own.a / max(other.a, TINY));
        float difference = brightness(other) - brightness(own);
#ifdef REFRACTION
        difference = noise.z > 1.25 ? colour_difference(own, other) : difference; // only refracted light has hits so rough
#endif
        unlike += square(say * difference) / tolerance;
#endif
        float weight = pools && at == wanted && other_lobe.xyz != vec3(0.0) ? exp2(-unlike - float(abs(offset.x) + abs(offset.y))) : 0.0;
        sum += weight * other;
        hits += weight * imageLoad(caught, at).w;
        total += weight;
    }
    float blend = 1.0;
#ifdef BLUR
    blend = saturate(tier_count * sqrt(saturate(lobe.w / 0.6)) - tier);
#endif
    imageStore(out_light, pixel, mix(own, sum / total, blend));
#ifdef CATCHERS
    imageStore(out_caught, pixel, vec4(mix(imageLoad(caught, pixel).w, hits / total, blend)));
#endif
}
