// The direct light at a surface. HIGHLIGHTS adds its highlights for one viewer, and UNSHADOWED skips the shadow maps.

#include "lighting/direct_light.glsl"
#include "gpu_scene/lights.glsl"
#include "lighting/shadows.glsl"
#include "gpu_scene/sky.glsl"

struct Sums {
    DirectLight stored; // its share is still a luminance
    vec3 highlights;
    float unshadowed;
};

void add_light(inout Sums sums, int index, bool wanted, Surface s, float gap, Bsdf b, vec2 highlights)
{
#ifdef REFRACTION
    // Refracted light comes from behind.
    if (s.material.refracted) {
        s.normal = -s.normal;
        s.face = -s.face;
        s.bulge = 0.0;
    }
#endif
    Light light = light_at(index, s);
    bool sun = light.angular_radius > 0.0;
    vec3 open = wanted ? light.irradiance * max(dot(s.normal, light.direction), 0.0) : vec3(0.0);
    vec3 arriving = open;
#ifndef UNSHADOWED
    arriving *= !wanted ? vec3(0.0) : light_visibility(light_row(index), light, s, gap, wanted && greatest(open) > 0.0);
#endif
    float strength = luminance(arriving) * light.shares.x * light.shares.y;
    if (strength > sums.stored.share)
        sums.stored = DirectLight(sums.stored.irradiance, light.direction, strength, sun);
    sums.stored.irradiance += arriving * light.shares.x;
    sums.unshadowed += luminance(open) * light.shares.x;
#ifdef HIGHLIGHTS
    b.alpha = min(length(vec2(max(b.alpha, SHARPEST_HIGHLIGHT), 0.35 * light.angular_radius)), 1.0);
    vec3 glossy = bsdf_evaluate(b, light.direction).specular;
#ifdef REFRACTION
    // A light behind frosted glass glows through it, as if the glass were thin.
    if (s.material.refracted)
        glossy = bsdf_evaluate_refracted(b, light.direction).specular * (smoothstep(0.02, 0.05, s.material.roughness) / max(dot(s.normal, light.direction), 1e-3));
#endif
    glossy *= (sun ? highlights.y : highlights.x) * light.shares.y;
#if defined(LOBES) && !defined(DIFFUSE)
    glossy += bsdf_sheen_excess(b, light.direction) * light.shares.x;
#endif
    sums.highlights += !wanted ? vec3(0.0) : arriving * glossy;
#endif
}

// `highlights` is how much of theirs points of light keep, and suns.
// NO_LIGHTS spares llvmpipe the one turn that it makes of every loop.
Sums add_up(Surface s, float gap, Bsdf b, vec2 highlights, inout LightWalk walk)
{
    Sums sums = Sums(DirectLight(vec3(0.0), s.normal, 0.0, false), vec3(0.0), 0.0);
#ifndef NO_LIGHTS
    int index = light_next(walk);
    do {
        add_light(sums, max(index, 0), index >= 0, s, gap, b, highlights);
        if (index >= 0)
            index = light_next(walk);
    } while (anyInvocationARB(index >= 0));
#endif
    return sums;
}

// The same from one light that stands for all, drawn by what it would bring without its shadow.
Sums add_one(Surface s, float gap, Bsdf b, vec2 highlights, LightWalk walk, float random)
{
    Sums sums = Sums(DirectLight(vec3(0.0), s.normal, 0.0, false), vec3(0.0), 0.0);
#ifndef NO_LIGHTS
    int index = light_next(walk), chosen = -1;
    float total = 0.0, worth = 1.0;
    do {
        Light light = light_at(max(index, 0), s);
        float own = index >= 0 ? luminance(light.irradiance) * max(dot(s.normal, light.direction), 0.0) : 0.0;
        total += own;
        if (reservoir_takes(own, total, random)) {
            chosen = index;
            worth = own;
        }
        if (index >= 0)
            index = light_next(walk);
    } while (anyInvocationARB(index >= 0));
    add_light(sums, max(chosen, 0), chosen >= 0, s, gap, b, highlights);
    sums.stored.irradiance *= total / worth;
    sums.highlights *= total / worth;
#endif
    return sums;
}

DirectLight sums_stored(Sums sums)
{
    sums.stored.share = saturate(sums.stored.share / max(luminance(sums.stored.irradiance), TINY));
    return sums.stored;
}
