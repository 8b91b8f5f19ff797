// The light that a tier's ray finds on a surface.
//
// A stored surface has its direct light and the ambient light that reaches it, but no reflection: that depends on who
// looks. The hit adds it, roughly from the ambient light or, where it matters, by sending the ray on.

#include "gpu_scene/emitters.glsl"
#include "gpu_scene/sky.glsl"
#include "lighting/direct_light.glsl"
#include "resources/rays.glsl"

struct Hit {
    vec3 light;
    vec3 onward; // the weight of what a further ray finds
    vec3 normal;
    float roughness;
};

const Hit NO_HIT = Hit(vec3(0.0), vec3(0.0), vec3(0.0, 1.0, 0.0), 0.0);

// The share of a hit's GGX lobe that is worth a further ray.
float onward_share(Surface s, vec3 view)
{
    Albedo albedo = material_albedo(s.material, dot(s.normal, view));
    float prominence = luminance(albedo.single) / max(luminance(albedo_sum(albedo)), 0.1);
    float roughness = s.material.lobes.anisotropy > 0.0 ? s.material.lobes.roughness : s.material.roughness;
    return smoothstep(0.12, 0.25, prominence) * (1.0 - smoothstep(0.4, 0.55, roughness));
}

// The lobe that makes a hit's highlights, no sharper than the ray can resolve.
Bsdf highlight_lobe(Ray ray, Surface s)
{
    Bsdf b = bsdf_whole(s.material, s.normal, -ray.direction);
#ifdef DIFFUSE
    b.alpha = max(b.alpha, 0.3);
#else
    b.alpha = min(length(vec3(b.alpha, 0.02, 2.0 * sqrt(ray.solid_angle))), 1.0);
#endif
    return b;
}

// At a grazing angle that lobe would reflect far less of a light than the true one.
float widening_gain(Bsdf widened, Surface s, vec3 direction)
{
    float n_l = dot(s.normal, direction);
    vec2 fresnel = vec2(luminance(widened.f0), widened.f90);
    return dot(brdf_split(n_l, s.material.roughness), fresnel) / max(dot(brdf_split(n_l, sqrt(widened.alpha)), fresnel), TINY);
}

// How much of its highlight a point of light keeps, and how much a sun. A point in a mirror is too small to see, and the
// sharp patch that it throws is not rendered; off polished metal it is, blurred. A ray that goes on from a mirror finds a sun's disc by itself.
vec2 highlight_shares(Ray ray, Surface s, float onward)
{
    float sun = 1.0 - onward * sky_sharpness(max(s.material.roughness, ray.roughness));
#ifdef DIFFUSE
    return vec2(smoothstep(0.02, 0.05, s.material.roughness), sun);
#else
    return vec2(smoothstep(0.05, 0.2, s.material.roughness), sun);
#endif
}

// The strongest light makes a highlight. The others' are spread evenly.
vec3 direct_toward(Ray ray, Surface s, vec4 texel, float onward)
{
    DirectLight light = unpack_direct_light(texel);
    Bsdf b = highlight_lobe(ray, s);
    vec2 shares = highlight_shares(ray, s, onward);
    float shines = light.sun ? shares.y : shares.x;
#ifdef DIFFUSE
    shines *= widening_gain(b, s, light.direction);
#endif
    vec3 glossy = mix(b.specular * shares.x, bsdf_evaluate(b, light.direction).specular * (PI * shines), light.share);
    return texel.w <= 0.0 ? texel.rgb : (b.diffuse + glossy) * light.irradiance / PI;
}

// The share of a surface's own emission that is not left to light samples.
float emission_share(Ray ray, float reach, Surface s)
{
    float sampled = emitter_density(s.emission, min(reach, 1e6 * ray.footprint), abs(dot(s.face, ray.direction)));
    float share = s.material.lit ? mis_weight(ray.pdf, sampled) : 1.0;
#ifdef DIFFUSE
    return emitter_is_elusive(s.flags) ? float(emitter_power == 0.0 || ray.pdf == HUGE) : share;
#else
    return emitter_is_elusive(s.flags) ? 1.0 : share;
#endif
}

Hit hit_shade(Ray ray, float reach, vec4 direct, vec3 ambient, Packed stored, bool may_go_on)
{
    Surface s = unpack_surface(vec4(0.0), stored);
    // Mirrored to the ray's side, a visible normal is a fair guess at the hidden one behind it.
    s.normal -= 2.0 * ray.direction * max(dot(s.normal, ray.direction), 0.0);
    float onward = may_go_on ? onward_share(s, -ray.direction) : 0.0;
    Bsdf b = bsdf_create(s.material, s.normal, -ray.direction, onward, vec2(1.0, 0.0));
    vec3 light = s.emission * emission_share(ray, reach, s) + direct_toward(ray, s, direct, onward);
    return Hit(light + b.diffuse * ambient * s.occlusion, b.specular, s.normal, s.material.roughness);
}

// What the sky has above this level is left to its own samples. HUGE if it has none.
uniform float sky_peak_level;

vec3 sky_peaks(Ray ray)
{
    return max(sky_blurred(ray.direction, ray.solid_angle) - sky_peak_level, 0.0) * (1.0 - sky_sharpness(ray.roughness));
}

#ifndef SKY_BLUR
#define SKY_BLUR 0.005 // steradians: about a texel of a probe, as a diffuse ray marches it
#endif

vec3 sky_for(Ray ray)
{
#ifdef DIFFUSE
    // What stands around a point hides the sky with sharp edges, and a wide blur would carry a bright horizon behind them.
    return min(sky_blurred(ray.direction, min(ray.solid_angle, SKY_BLUR)), ray.pdf < HUGE ? sky_peak_level : HUGE);
#else
    vec3 blurred = sky_blurred(ray.direction, ray.solid_angle);
    return mix(ray.pdf < HUGE ? min(blurred, sky_peak_level) : blurred, sky_sharp(ray.direction), sky_sharpness(ray.roughness));
#endif
}

// Sends a path on from a stored hit, with the hit's weight. No light sample shares what it finds from there.
void path_go_on(inout Path p, Hit hit, float at, vec2 random)
{
    Surface s;
    float reach = min(at, 1e15);
    // A stored hit is only good to a texel or so; stopping short keeps the ray on this side of a corner.
    s.position = p.ray.origin + 0.99 * reach * p.ray.direction;
    s.footprint = p.ray.footprint + 0.01 * reach;
    s.normal = s.face = hit.normal;
    s.material.roughness = hit.roughness;
    Vertex v = vertex_stored(s, bsdf_specular_only(hit.normal, -p.ray.direction, mirror_rays ? 0.0 : hit.roughness, 1.0));
    v.gap += 0.1 * s.footprint;
    vec3 throughput = p.throughput * hit.onward;
    path_scatter(p, v, random, rays_pooled());
    p.throughput = throughput;
    p.ray.pdf = HUGE;
}
