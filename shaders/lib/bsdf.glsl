// What a material does with light: GGX with multiple scattering restored, over a Lambert base that gets the rest.
// Shading, rays, probes and the path tracer all evaluate and sample it here.

#include "lib/ggx.glsl"
#include "lib/material.glsl"
#include "lib/sampling.glsl"

const float BRDF_TABLE_SIDE = 33.0;

// Single-scattering albedo as F0 * x + y, by the root of n.v and by roughness.
uniform sampler2D brdf_table;
uniform float faint_roughness; // from here on, a faint lobe counts as wide

// The shares of uniform light that leave toward one viewer. They sum to 1 for a white material.
struct Albedo {
    vec3 single;   // the GGX lobe
    vec3 multiple; // light that met several microfacets; it leaves as evenly as diffuse light
    vec3 diffuse;
    vec3 through; // passes straight on, as in thin glass
};

vec3 material_f0(Material material)
{
    return mix(material.f0, material.color, material.metallic);
}

float material_f90(Material material)
{
    return mix(material.f90, 1.0, material.metallic);
}

// How much of the GGX lobe is worth rays of its own. A faint, wide lobe over a brighter base can take the diffuse light,
// and so can any that fills the hemisphere.
float traced_share(Material material)
{
    float specular = luminance(material_f0(material)), base = luminance(material.color) * (1.0 - material.metallic);
    base *= 1.0 - material.transmission;
    return float(material_f90(material) > 0.0) *
           max(1.0 - smoothstep(faint_roughness, faint_roughness + 0.15, material.roughness),
               smoothstep(0.25, 0.4, specular / (specular + base + TINY)) * (1.0 - smoothstep(0.75, 0.95, material.roughness)));
}

// Fdez-Aguera 2019.
vec3 multiple_scattering(vec3 f0, vec2 split)
{
    float lost = 1.0 - split.x - split.y;
    vec3 mean_fresnel = f0 + (1.0 - f0) / 21.0;
    return (f0 * split.x + split.y) * mean_fresnel * lost / (1.0 - mean_fresnel * lost);
}

vec2 brdf_split(float n_v, float roughness)
{
    vec2 at = vec2(sqrt(saturate(n_v)), roughness) * (BRDF_TABLE_SIDE - 1.0) + 0.5;
    return textureLod(brdf_table, at / BRDF_TABLE_SIDE, 0.0).xy;
}

Albedo material_albedo(Material material, float n_v)
{
    vec2 split = brdf_split(n_v, material.roughness);
    // Multiple scattering is not linear in F0, so metal and dielectric are evaluated apart.
    vec3 dielectric = multiple_scattering(material.f0, split) * material.f90;
    vec3 left = max(1.0 - (material.f0 * split.x + material.f90 * split.y) - dielectric, 0.0);
    vec3 base = material.lit ? material.color * -greatest(-left) * (1.0 - material.metallic) : vec3(0.0);
    return Albedo(material_f0(material) * split.x + material_f90(material) * split.y,
                  mix(dielectric, multiple_scattering(material.color, split), material.metallic),
                  base * (1.0 - material.transmission), base * material.transmission);
}

vec3 albedo_sum(Albedo albedo)
{
    return albedo.single + albedo.multiple + albedo.diffuse;
}

// A true point of light in a true mirror would be infinitely small and bright.
const float SHARPEST_HIGHLIGHT = 0.0005, SHARPEST_LOBE = 1e-6;

// A material for one viewer, as three lobes. Each shares its light with light samples on its own, since skies, screens
// and object flags treat them differently.
struct Bsdf {
    vec3 normal, view;
    float n_v, alpha;
    vec3 f0;
    float f90;
    vec3 diffuse;        // the albedo of all that is Lambertian: the base, multiple scattering, and GGX that has no lobe
    float diffuse_gloss; // the share of that which is not the base
    vec3 specular;       // the albedo of the GGX lobe
    vec3 transmitted;    // what passes straight on, by alpha or by transmission
    vec3 chances;        // of sampling each
};

// `favour` samples the GGX lobe more often.
void bsdf_weigh(inout Bsdf b, float favour)
{
    vec3 worth = vec3(greatest(b.diffuse), greatest(b.specular) * favour, greatest(b.transmitted));
    b.chances = worth / max(worth.x + worth.y + worth.z, TINY);
}

// `lobe` is the share of GGX that keeps a lobe of its own. `presence` is how much of the surface is there, and how much
// is not.
Bsdf bsdf_create(Material material, vec3 normal, vec3 view, float lobe, vec2 presence)
{
    float n_v = max(dot(normal, view), 1e-4), kept = lobe * presence.x;
    Albedo albedo = material_albedo(material, n_v);
    vec3 gloss = albedo.multiple + albedo.single * (1.0 - lobe);
    Bsdf b = Bsdf(normal, view, n_v, max(square(material.roughness), SHARPEST_LOBE), material_f0(material) * kept,
                  material_f90(material) * kept, (albedo.diffuse + gloss) * presence.x,
                  luminance(gloss) / max(luminance(albedo.diffuse + gloss), TINY), albedo.single * kept,
                  albedo.through * presence.x + presence.y, vec3(0.0));
    bsdf_weigh(b, 1.0);
    return b;
}

Bsdf bsdf_whole(Material material, vec3 normal, vec3 view)
{
    return bsdf_create(material, normal, view, 1.0, vec2(1.0, 0.0));
}

// One colourless lobe alone, for rays whose light is weighted by an albedo later (the split sum of Karis 2013).
Bsdf bsdf_specular_only(vec3 normal, vec3 view, float roughness, float f0)
{
    return Bsdf(normal, view, max(dot(normal, view), 1e-4), max(square(roughness), SHARPEST_LOBE), vec3(f0), 1.0, vec3(0.0), 0.0,
                vec3(1.0), vec3(0.0), vec3(0.0, 1.0, 0.0));
}

Bsdf bsdf_diffuse_only(vec3 normal)
{
    return Bsdf(normal, normal, 1.0, 1.0, vec3(0.0), 0.0, vec3(1.0), 0.0, vec3(0.0), vec3(0.0), vec3(1.0, 0.0, 0.0));
}

vec3 bsdf_fresnel(Bsdf b, float v_h)
{
    return mix(b.f0, vec3(b.f90), schlick_weight(v_h));
}

// Of a direction that was drawn from the visible normals.
float bsdf_specular_pdf(Bsdf b, float distribution)
{
    return distribution / (2.0 * (b.n_v + smith_term(b.n_v, b.alpha)));
}

// Each lobe without the cosine, and the density with which bsdf_sample() picks it and this direction.
struct BsdfValue {
    vec3 diffuse, specular;
    float cosine;
    vec2 pdfs;
};

BsdfValue bsdf_evaluate(Bsdf b, vec3 direction)
{
    vec3 h = unit(b.view + direction), tilt = cross(b.normal, h);
    float cosine = max(dot(b.normal, direction), 0.0), distribution = ggx_distribution(min(dot(tilt, tilt), 1.0), b.alpha);
    return BsdfValue(b.diffuse / PI, bsdf_fresnel(b, dot(b.view, h)) * (distribution * smith_visibility(b.n_v, cosine, b.alpha)),
                     cosine, b.chances.xy * vec2(cosine / PI, bsdf_specular_pdf(b, distribution)));
}

const int LOBE_DIFFUSE = 0, LOBE_SPECULAR = 1, LOBE_TRANSMITTED = 2;

struct BsdfSample {
    vec3 direction, weight;
    float pdf;
    int lobe;
};

BsdfSample bsdf_sample(Bsdf b, vec2 random)
{
    mat3 axes = axes_about(b.normal);
    vec3 c = b.chances, v = vec3((b.view * axes).xy, b.n_v);
    bool diffuse = random.x < c.x || c.x == 1.0, transmitted = c.z > 0.0 && random.x >= c.x + c.y;
    random.x = min((diffuse ? random.x : random.x - c.x) / max(diffuse ? c.x : c.y, TINY), 0.9999999);
    vec3 h = sample_visible_normal(v, b.alpha, random), l = diffuse ? sample_cosine(random) : reflect(-v, h);
    vec3 weight = transmitted ? b.transmitted : diffuse ? b.diffuse : bsdf_fresnel(b, dot(v, h)) * smith_sample_weight(v.z, l.z, b.alpha);
    float chance = transmitted ? c.z : diffuse ? c.x : c.y;
    float pdf = diffuse ? l.z / PI : bsdf_specular_pdf(b, ggx_distribution(dot(h.xy, h.xy), b.alpha));
    return BsdfSample(transmitted ? -b.view : axes * l, chance > 0.0 ? weight / chance : vec3(0.0), pdf * chance,
                      transmitted ? LOBE_TRANSMITTED : diffuse ? LOBE_DIFFUSE : LOBE_SPECULAR);
}
