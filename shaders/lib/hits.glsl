// The light that a ray finds on a surface that a screen or a probe has stored.
//
// A stored surface has its direct light and the ambient light that reaches it, but no reflection: that depends on who
// looks. The hit adds it, roughly from the ambient light or, where it matters, by sending the ray on.
#ifndef LIB_HITS
#define LIB_HITS

#include "lib/direct_light.glsl"
#include "lib/rays.glsl"
#include "lib/sky.glsl"

struct Hit {
    vec3 light;
    vec3 onward; // the weight of what a further ray finds
    vec3 normal;
    float roughness;
};

const Hit NO_HIT = Hit(vec3(0.0), vec3(0.0), vec3(0.0, 1.0, 0.0), 0.0);

#ifdef AIMED

// Light here means that the ray arrives: what it hit is the emitter itself, stored a little too near.
Hit hit_shade(Ray ray, float reach, vec4 direct, vec3 ambient, Packed stored, bool may_go_on)
{
    Hit hit = NO_HIT;
    hit.light = vec3(stored.paint.z != 0u || (stored.paint.w & 0xffffu) != 0u) * step(0.8 * ray.reach, reach) * step(reach, 2.0 * ray.reach);
    return hit;
}

#else

// The strongest light makes a highlight, no sharper than the ray can resolve. The others' are spread evenly.
vec3 direct_toward(Ray ray, Surface s, Albedo albedo, vec4 texel, float onward_share)
{
    DirectLight light = unpack_direct_light(texel);
#ifdef DIFFUSE
    float alpha = max(square(s.material.roughness), 0.3);
#else
    float alpha = min(length(vec3(square(s.material.roughness), 0.02, 2.0 * sqrt(ray.solid_angle))), 1.0);
#endif
    // A point of light in a mirror is too small to see, and the sharp patch that it throws is not rendered. A ray that
    // goes on from a mirror finds a sun's disc by itself.
    float scatters = smoothstep(0.05, 0.2, s.material.roughness);
    float shines = light.sun ? 1.0 - onward_share * sky_sharpness(max(s.material.roughness, ray.roughness)) : scatters;
    vec3 glossy = mix(albedo.single * scatters, highlight(s, -ray.direction, light.direction, alpha) * shines, light.share);
    return texel.w <= 0.0 ? texel.rgb : (albedo.diffuse + albedo.multiple + glossy) * light.irradiance / PI;
}

// The share of a surface's own glow that is not left to aimed rays.
float glow_share(Ray ray, float reach, Surface s)
{
    float aimed = emitter_density(s.emission, min(reach, 1e6 * ray.footprint), abs(dot(s.face, ray.direction)));
    float share = s.material.lit ? ray.density / (ray.density + aimed + TINY) : 1.0;
#ifdef DIFFUSE
    return emitter_is_elusive(s.flags) ? float(emitter_power == 0.0 || ray.density == HUGE) : share;
#else
    return emitter_is_elusive(s.flags) ? 1.0 : share;
#endif
}

Hit hit_shade(Ray ray, float reach, vec4 direct, vec3 ambient, Packed stored, bool may_go_on)
{
    Surface s = unpack_surface(vec4(0.0), stored);
    // Mirrored to the ray's side, a visible normal is a fair guess at the hidden one behind it.
    s.normal -= 2.0 * ray.direction * max(dot(s.normal, ray.direction), 0.0);
    Albedo albedo = material_albedo(s.material, -dot(s.normal, ray.direction));
    vec3 total = albedo_sum(albedo);
    float prominence = luminance(albedo.single) / max(luminance(total), 0.1);
    float worth = smoothstep(0.12, 0.25, prominence) * (1.0 - smoothstep(0.4, 0.55, s.material.roughness));
    worth = may_go_on ? worth : 0.0;
    vec3 onward = albedo.single * worth;
    vec3 light = s.emission * glow_share(ray, reach, s) + direct_toward(ray, s, albedo, direct, worth);
    return Hit(light + (total - onward) * ambient * s.occlusion, onward, s.normal, s.material.roughness);
}

#endif

// What the screen pass hands to the world pass.
struct ScreenAnswer {
    Hit hit;
    float distance;   // HUGE for the sky
    float confidence; // 0 for no hit
    bool guessed;     // the ray met a side of an object that the screen does not show
    float seen;       // the ray is known to be free up to here
};

const ScreenAnswer NO_SCREEN_ANSWER = ScreenAnswer(NO_HIT, 0.0, 0.0, false, 0.0);

uvec4 pack_screen_answer(ScreenAnswer a)
{
    uint low = uint(a.confidence * 127.0 + 0.5) << 1 | uint(a.guessed);
    return uvec4(floatBitsToUint(a.seen) & ~0xffu | low, pack_direction(a.hit.normal), packUnorm2x16(a.hit.onward.rg),
                 packUnorm2x16(vec2(a.hit.onward.b, a.hit.roughness)));
}

ScreenAnswer unpack_screen_answer(vec4 light, uvec4 rest)
{
    vec4 onward = vec4(unpackUnorm2x16(rest.z), unpackUnorm2x16(rest.w));
    return ScreenAnswer(Hit(light.rgb, onward.rgb, unpack_direction(rest.y), onward.a), light.a,
                        float(int(rest.x >> 1 & 127u)) / 127.0, (rest.x & 1u) != 0u, uintBitsToFloat(rest.x & ~0xffu));
}

#endif
