// The light that a ray finds on a surface that a screen or a probe has stored.
//
// A stored surface has its direct light and the ambient light that reaches it, but no reflection: that depends on who
// looks. The hit adds it, low_lod from the ambient light or, where it matters, by sending the ray on.

#include "resources/direct_light.glsl"
#include "resources/rays.glsl"
#include "gpu_scene/sky.glsl"

struct Hit {
    vec3 light;
    vec3 onward; // the weight of what a further ray finds
    vec3 normal;
    float roughness;
};

const Hit NO_HIT = Hit(vec3(0.0), vec3(0.0), vec3(0.0, 1.0, 0.0), 0.0);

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
#ifdef DIFFUSE
    // At a grazing angle the widened lobe would reflect far less of the light than the true one.
    float n_l = dot(s.normal, light.direction);
    vec2 fresnel = vec2(luminance(material_f0(s.material)), material_f90(s.material));
    shines *= dot(brdf_split(n_l, s.material.roughness), fresnel) / max(dot(brdf_split(n_l, sqrt(alpha)), fresnel), TINY);
#endif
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

Hit surface_hit(Ray ray, float reach, vec4 direct, vec3 ambient, Surface s, bool may_go_on)
{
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

Hit hit_shade(Ray ray, float reach, vec4 direct, vec3 ambient, Packed stored, bool may_go_on)
{
    return surface_hit(ray, reach, direct, ambient, unpack_surface(vec4(0.0), stored), may_go_on);
}

vec3 sky_for(Ray ray)
{
#ifdef DIFFUSE
    return sky_blurred(ray.direction, ray.solid_angle);
#else
    return mix(sky_blurred(ray.direction, ray.solid_angle), sky_sharp(ray.direction), sky_sharpness(ray.roughness));
#endif
}

// Makes `next` the ray that follows `ray` on a path.
Ray ray_after(Ray ray, Ray next)
{
    next.weight = 1.0;
    next.density = HUGE; // no aimed ray shares its light
    next.roughness = max(next.roughness, ray.roughness);
    next.solid_angle = max(next.solid_angle, ray.solid_angle);
    return next;
}

Ray ray_onward(Ray ray, Hit hit, float at, vec2 random)
{
    Surface s;
    float reach = min(at, 1e15);
    // A stored hit is only good to a texel or so; stopping short keeps the ray on this side of a corner.
    s.position = ray.origin + 0.99 * reach * ray.direction;
    s.footprint = ray.footprint + 0.01 * reach;
    s.normal = s.face = hit.normal;
    s.material = Material(vec3(1.0), hit.roughness, 1.0, vec3(0.0), 1.0, 0.0, true);
    Ray next = ray_reflected(s, -ray.direction, random);
    next.origin += s.normal * 0.1 * s.footprint;
    return ray_after(ray, next);
}
