// The material of lib/bsdf.glsl as three lobes that the path tracer can draw from and evaluate.
//
// Each lobe shares the light with aimed rays on its own, since skies, screens and object flags treat them differently.

#include "lib/gbuffer.glsl"
#include "lib/sampling.glsl"

const float SHARPEST_LOBE = 1e-5;

struct Lobes {
    mat3 axes;
    vec3 view; // in those axes
    float alpha;
    vec3 f0;
    float f90;
    vec3 even;     // the albedo of diffuse light and of multiple scattering
    float sheen;   // the share of the latter in that
    vec3 straight; // what passes on, by alpha or by transmission
    vec3 chances;  // of drawing the even lobe, the GGX lobe and the way straight on
};

// `solid` is how much of the surface is there, and `absent` how much is not. `favour` draws the GGX lobe more often.
Lobes lobes_of(Surface s, vec3 view, float solid, float absent, float favour)
{
    Lobes lobes;
    lobes.axes = axes_about(s.normal);
    lobes.view = view * lobes.axes;
    lobes.view.z = max(lobes.view.z, 1e-4);
    lobes.alpha = max(square(s.material.roughness), SHARPEST_LOBE);
    lobes.f0 = material_f0(s.material) * solid;
    lobes.f90 = material_f90(s.material) * solid;
    Albedo albedo = material_albedo(s.material, lobes.view.z);
    lobes.even = (albedo.diffuse + albedo.multiple) * solid;
    lobes.sheen = luminance(albedo.multiple) / max(luminance(albedo.diffuse + albedo.multiple), TINY);
    lobes.straight = albedo.through * solid + absent;
    vec3 worth = vec3(greatest(lobes.even), greatest(albedo.single) * solid * favour, greatest(lobes.straight));
    lobes.chances = worth / max(worth.x + worth.y + worth.z, TINY);
    return lobes;
}

vec3 lobes_fresnel(Lobes lobes, vec3 h)
{
    return mix(lobes.f0, vec3(lobes.f90), schlick_weight(dot(lobes.view, h)));
}

// Each lobe times the cosine, and the density with which lobes_draw() picks it and this direction.
struct Response {
    vec3 even, glossy;
    vec2 densities;
};

Response lobes_respond(Lobes lobes, vec3 direction, float alpha)
{
    vec3 v = lobes.view, l = direction * lobes.axes, h = (v + l) * inversesqrt(max(dot(v + l, v + l), TINY));
    float cosine = max(l.z, 0.0), spread = ggx_distribution(min(dot(h.xy, h.xy), 1.0), alpha);
    return Response(lobes.even * (cosine / PI), lobes_fresnel(lobes, h) * (spread * smith_visibility(v.z, cosine, alpha) * cosine),
                    lobes.chances.xy * vec2(cosine / PI, spread / (2.0 * (v.z + smith_term(v.z, alpha)))));
}

struct Bounce {
    vec3 direction, weight;
    float density;
    bool glossy, straight;
};

// The direction is not set for a bounce that goes straight on.
Bounce lobes_draw(Lobes lobes, vec2 random)
{
    vec3 c = lobes.chances, v = lobes.view;
    bool even = random.x < c.x, straight = c.z > 0.0 && random.x >= c.x + c.y;
    random.x = min((even ? random.x : random.x - c.x) / max(even ? c.x : c.y, TINY), 0.9999999);
    vec3 h = sample_visible_normal(v, lobes.alpha, random), l = even ? sample_cosine(random) : reflect(-v, h);
    vec3 weight = straight ? lobes.straight : even ? lobes.even : lobes_fresnel(lobes, h) * smith_sample_weight(v.z, l.z, lobes.alpha);
    float chance = straight ? c.z : even ? c.x : c.y;
    float density = even ? l.z / PI : ggx_distribution(dot(h.xy, h.xy), lobes.alpha) / (2.0 * (v.z + smith_term(v.z, lobes.alpha)));
    return Bounce(lobes.axes * l, chance > 0.0 ? weight / chance : vec3(0.0), density * chance, !even && !straight, straight);
}
