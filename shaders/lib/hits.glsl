// The light that a ray finds on a surface that a screen or a probe has stored.
//
// A stored surface has its direct light and the ambient light that reaches it, but no reflection: that depends on who
// looks. The hit adds it, roughly from the ambient light or, where it matters, by sending the ray on.
#ifndef LIB_HITS
#define LIB_HITS

#include "lib/rays.glsl"

struct Hit {
    vec3 light;
    vec3 onward; // the weight of what a further ray finds
    vec3 normal;
    float roughness;
};

const Hit NO_HIT = Hit(vec3(0.0), vec3(0.0), vec3(0.0, 1.0, 0.0), 0.0);

#ifdef AIMED

// Light here means that the ray arrives: what it hit is the emitter itself, stored a little too near.
Hit hit_shade(Ray ray, float reach, vec3 direct, vec3 ambient, uvec4 shape, uvec4 paint, bool may_go_on)
{
    Hit hit = NO_HIT;
    hit.light = vec3(paint.z != 0u || (paint.w & 0xffffu) != 0u) * step(0.8 * ray.reach, reach) * step(reach, 2.0 * ray.reach);
    return hit;
}

#else

// The share of a surface's own glow that is not left to aimed rays.
float glow_share(Ray ray, float reach, Surface s)
{
    float aimed = emitter_density(s.emission, reach, abs(dot(s.face, ray.direction)));
    float share = reach < HUGE ? ray.density / (ray.density + aimed + TINY) : 1.0;
#ifdef DIFFUSE
    return emitter_is_elusive(s.flags) ? float(emitter_power == 0.0 || ray.density == HUGE) : share;
#else
    return emitter_is_elusive(s.flags) ? 1.0 : share;
#endif
}

Hit hit_shade(Ray ray, float reach, vec3 direct, vec3 ambient, uvec4 shape, uvec4 paint, bool may_go_on)
{
    Surface s = unpack_surface(vec4(0.0), shape, paint);
    Albedo albedo = material_albedo(s.material, abs(dot(s.normal, ray.direction)));
    vec3 total = albedo_sum(albedo);
    float prominence = luminance(albedo.single) / max(luminance(total), 0.1);
    float worth = smoothstep(0.12, 0.25, prominence) * (1.0 - smoothstep(0.4, 0.55, s.material.roughness));
    vec3 onward = may_go_on ? albedo.single * worth : vec3(0.0);
    // Mirrored to the ray's side, a visible normal is a fair guess at the hidden one behind it.
    vec3 normal = s.normal - 2.0 * ray.direction * max(dot(s.normal, ray.direction), 0.0);
    return Hit(s.emission * glow_share(ray, reach, s) + direct + (total - onward) * ambient, onward, normal,
               s.material.roughness);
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
