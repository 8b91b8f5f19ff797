// What a material does with light: GGX with multiple scattering restored, over a Lambert base that gets the rest. Sheen lies over
// both, and transmission takes from the base.
// Shading, rays, probes and the path tracer all evaluate and sample it here.

#include "lib/ggx.glsl"
#include "lib/material.glsl"
#include "lib/sampling.glsl"
#include "lib/sheen.glsl"

const float BRDF_TABLE_SIDE = 33.0;

// Single-scattering albedo as F0 * x + y, by the root of n.v and by roughness.
uniform sampler2D brdf_table;
uniform sampler2D lobe_table; // the same with anisotropy, as tables/material.h lays it out, and in z the albedo of sheen
uniform float faint_roughness; // from here on, a faint lobe counts as wide

// The shares of uniform light that leave toward one viewer. They sum to 1 for a white material.
struct Albedo {
    vec3 single;   // the GGX lobe
    vec3 multiple; // light that met several microfacets, and sheen; it is sampled like diffuse light
    vec3 diffuse;
    vec3 through; // is transmitted
    vec3 back;    // is transmitted diffusely
    vec3 sheen;   // its part of `multiple`
    float under_sheen; // the share of light that reaches the other lobes
};

vec3 material_f0(Material material)
{
    return mix(material.f0, material.color + material.lobes.film, material.metallic);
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
    return material.refracted ? 1.0 : float(material_f90(material) > 0.0) *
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

vec3 lobe_table_read(float n_v, float roughness, vec2 tile)
{
    vec2 at = vec2(sqrt(saturate(n_v)), roughness) * float(LOBE_TABLE_SIDE - 1) + 0.5 + tile * float(LOBE_TABLE_SIDE);
    return textureLod(lobe_table, at / float(LOBE_TABLE_SIDE * LOBE_TABLE_TILES), 0.0).xyz;
}

vec2 material_split(Material material, float n_v)
{
#ifdef LOBES
    Lobes l = material.lobes;
    vec2 at = vec2(l.azimuth, l.anisotropy) * (float(LOBE_TABLE_TILES) - 1.001), tile = floor(at), blend = at - tile;
    if (l.anisotropy > 0.0)
        return mix(mix(lobe_table_read(n_v, l.roughness, tile), lobe_table_read(n_v, l.roughness, tile + vec2(1.0, 0.0)), blend.x),
                   mix(lobe_table_read(n_v, l.roughness, tile + vec2(0.0, 1.0)), lobe_table_read(n_v, l.roughness, tile + 1.0), blend.x), blend.y).xy;
#endif
    return brdf_split(n_v, material.roughness);
}

// It may pass 1 at a grazing angle, where the fit gains light.
float sheen_albedo(Material material, float n_v)
{
    return lobe_table_read(n_v, material.lobes.sheen_roughness, vec2(0.0)).z;
}

Albedo material_albedo(Material material, float n_v)
{
    vec2 split = material_split(material, n_v);
    // Multiple scattering is not linear in F0, so metal and dielectric are evaluated apart.
    vec3 dielectric = multiple_scattering(material.f0, split) * material.f90;
    vec3 left = max(1.0 - (material.f0 * split.x + material.f90 * split.y) - dielectric, 0.0);
    // What a film does not reflect, it lets in. A tinted specular layer must not tint the base.
    left = material.lobes.film != vec3(0.0) ? left : vec3(-greatest(-left));
    vec3 share = material.lit ? left * (1.0 - material.metallic) : vec3(0.0), base = material.color * share;
    Albedo a = Albedo(material_f0(material) * split.x + material_f90(material) * split.y,
                      mix(dielectric, multiple_scattering(material.color + material.lobes.film, split), material.metallic),
                      base * (1.0 - material.transmission), base * material.transmission, vec3(0.0), vec3(0.0), 1.0);
#ifdef LOBES
    Lobes l = material.lobes;
    vec3 sheen = l.sheen * min(sheen_albedo(material, n_v), 1.0);
    float under = 1.0 - greatest(sheen);
    a = Albedo(a.single * under, a.multiple * under + sheen, a.diffuse * (under * (1.0 - l.back_share)), a.through * under,
               l.back * (l.back_share * share * (1.0 - material.transmission) * under), sheen, under);
#endif
#ifdef REFRACTION
    if (material.refracted)
        a = Albedo(a.through, vec3(0.0), vec3(0.0), vec3(0.0), vec3(0.0), vec3(0.0), 0.0);
#endif
    return a;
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
    vec3 diffuse;        // the albedo of all that is sampled by the cosine: the base, multiple scattering, sheen, and GGX that has no lobe
    float diffuse_gloss; // the share of that which is not the base
    vec3 specular;       // the albedo of the GGX lobe
    vec3 transmitted;    // what passes straight on, by alpha or by transmission
    vec3 chances;        // of sampling each; the last includes refraction
    vec3 refracted;
    float eta, clarity; // the share of light that meets the refracting lobe, whatever its colour
    float inner_chance; // the least with which that lobe is sampled for a reflection
    vec3 tangent;
    float stretch; // alpha along that, if it is greater
    vec3 sheen;    // its part of `diffuse`
    float sheen_alpha, sheen_scale;
};

// `favour` samples the GGX lobe more often.
void bsdf_weigh(inout Bsdf b, float favour)
{
    vec3 worth = vec3(greatest(b.diffuse), greatest(b.specular) * favour, greatest(b.transmitted) + greatest(b.refracted));
    b.chances = worth / max(worth.x + worth.y + worth.z, TINY);
}

// One colourless lobe alone, for rays whose light is weighted by an albedo later (the split sum of Karis 2013).
Bsdf bsdf_specular_only(vec3 normal, vec3 view, float roughness, float f0)
{
    return Bsdf(normal, view, max(dot(normal, view), 1e-4), max(square(roughness), SHARPEST_LOBE), vec3(f0), 1.0, vec3(0.0), 0.0,
                vec3(1.0), vec3(0.0), vec3(0.0, 1.0, 0.0), vec3(0.0), THIN_WALL, 1.0, 0.0, NO_LOBES.tangent, 0.0, vec3(0.0), 1.0, 0.0);
}

Bsdf bsdf_diffuse_only(vec3 normal)
{
    return Bsdf(normal, normal, 1.0, 1.0, vec3(0.0), 0.0, vec3(1.0), 0.0, vec3(0.0), vec3(0.0), vec3(1.0, 0.0, 0.0), vec3(0.0), THIN_WALL,
                1.0, 0.0, NO_LOBES.tangent, 0.0, vec3(0.0), 1.0, 0.0);
}

void bsdf_stretch(inout Bsdf b, Lobes lobes)
{
#ifdef LOBES
    vec2 alphas = lobes.anisotropy > 0.0 ? max(lobes_alphas(lobes), SHARPEST_HIGHLIGHT) : vec2(0.0, b.alpha);
    b.tangent = lobes.tangent;
    b.stretch = alphas.x;
    b.alpha = alphas.y;
#endif
}

// `lobe` is the share of GGX that keeps a lobe of its own. `presence` is how much of the surface is there, and how much
// is not.
Bsdf bsdf_create(Material material, vec3 normal, vec3 view, float lobe, vec2 presence)
{
    Bsdf b = bsdf_specular_only(normal, view, material.roughness, 0.0);
    Albedo albedo = material_albedo(material, b.n_v);
    float kept = lobe * presence.x;
    vec3 gloss = albedo.multiple + albedo.single * (1.0 - lobe);
    b.f0 = material_f0(material) * (kept * albedo.under_sheen);
    b.f90 = material_f90(material) * (kept * albedo.under_sheen);
    b.diffuse = (albedo.diffuse + gloss) * presence.x;
    b.diffuse_gloss = luminance(gloss) / max(luminance(albedo.diffuse + gloss), TINY);
    b.specular = albedo.single * kept;
    b.transmitted = (material.eta == 0.0 ? albedo.through * presence.x : vec3(0.0)) + presence.y;
#ifdef REFRACTION
    b.refracted = material.refracted ? albedo.single : material.eta != 0.0 ? albedo.through * presence.x : vec3(0.0);
    b.clarity = greatest(b.refracted) / max(greatest(material.color), 1e-3);
    b.eta = material.eta != 0.0 ? material.eta : THIN_WALL;
#endif
#ifdef LOBES
    bsdf_stretch(b, material.lobes);
    b.sheen = albedo.sheen * presence.x;
    b.sheen_alpha = sheen_alpha(material.lobes.sheen_roughness);
    b.sheen_scale = 1.0 / max(sheen_albedo(material, b.n_v), 1e-4);
#endif
    bsdf_weigh(b, 1.0);
    return b;
}

Bsdf bsdf_whole(Material material, vec3 normal, vec3 view)
{
    return bsdf_create(material, normal, view, 1.0, vec2(1.0, 0.0));
}

vec3 bsdf_fresnel(Bsdf b, float v_h)
{
    return mix(b.f0, vec3(b.f90), schlick_weight(v_h));
}

// The tangent is x.
mat3 bsdf_axes(Bsdf b)
{
    mat3 axes = axes_about(b.normal);
#ifdef LOBES
    vec2 turn = unit(vec3((b.tangent * axes).xy + vec2(1e-9, 0.0), 0.0)).xy;
    axes = b.stretch > 0.0 ? axes * mat3(turn, 0.0, -turn.y, turn.x, 0.0, 0.0, 0.0, 1.0) : axes;
#endif
    return axes;
}

vec2 bsdf_alphas(Bsdf b)
{
    return vec2(max(b.stretch, b.alpha), b.alpha);
}

// Of a direction that was drawn from the visible normals.
float bsdf_specular_pdf(Bsdf b, float distribution)
{
#ifdef LOBES
    return distribution / (2.0 * (b.n_v + smith_term(vec3((b.view * bsdf_axes(b)).xy, b.n_v), bsdf_alphas(b))));
#else
    return distribution / (2.0 * (b.n_v + smith_term(b.n_v, b.alpha)));
#endif
}

// What the sheen adds in one direction to a Lambertian lobe of its albedo.
vec3 bsdf_sheen_excess(Bsdf b, vec3 direction)
{
#ifdef LOBES
    float n_l = saturate(dot(b.normal, direction)), n_h = dot(b.normal, unit(b.view + direction));
    return b.sheen * (sheen_distribution(n_h, b.sheen_alpha) * sheen_visibility(b.n_v, n_l, b.sheen_alpha) * b.sheen_scale - 1.0 / PI);
#else
    return vec3(0.0);
#endif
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
    float cosine = max(dot(b.normal, direction), 0.0);
#ifdef LOBES
    mat3 axes = bsdf_axes(b);
    float distribution = ggx_distribution(h * axes, bsdf_alphas(b));
    float visibility = smith_visibility(vec3((b.view * axes).xy, b.n_v), vec3((direction * axes).xy, cosine), bsdf_alphas(b));
#else
    float distribution = ggx_distribution(min(dot(tilt, tilt), 1.0), b.alpha), visibility = smith_visibility(b.n_v, cosine, b.alpha);
#endif
    return BsdfValue(b.diffuse / PI + bsdf_sheen_excess(b, direction), bsdf_fresnel(b, dot(b.view, h)) * (distribution * visibility), cosine,
                     b.chances.xy * vec2(cosine / PI, bsdf_specular_pdf(b, distribution)));
}

// Of the chance of transmission.
float bsdf_refracted_share(Bsdf b)
{
    return greatest(b.refracted) / max(greatest(b.refracted) + greatest(b.transmitted), TINY);
}

// The same for a direction behind the surface, with refraction as the specular lobe and the cosine in it.
BsdfValue bsdf_evaluate_refracted(Bsdf b, vec3 direction)
{
    mat3 axes = axes_about(b.normal);
    float pdf = refraction_pdf(vec3((b.view * axes).xy, b.n_v), direction * axes, b.alpha, b.eta);
    return BsdfValue(vec3(0.0), b.refracted * pdf, 1.0, vec2(0.0, b.chances.z * bsdf_refracted_share(b) * pdf));
}

// LOBE_INNER is the reflection on the denser side of a refracting surface.
const int LOBE_DIFFUSE = 0, LOBE_SPECULAR = 1, LOBE_TRANSMITTED = 2, LOBE_REFRACTED = 3, LOBE_INNER = 4;

struct BsdfSample {
    vec3 direction, weight;
    float pdf;
    int lobe;
};

BsdfSample bsdf_sample_refracted(Bsdf b, vec2 random)
{
    mat3 axes = axes_about(b.normal);
    float weight;
    vec4 drawn = refraction_sample(vec3((b.view * axes).xy, b.n_v), b.alpha, b.eta, b.inner_chance, random, weight);
    float chance = max(b.chances.z * bsdf_refracted_share(b), TINY);
    // The base colour tints only what crosses.
    return BsdfSample(normalize(axes * drawn.xyz), (drawn.z > 0.0 ? vec3(b.clarity) : b.refracted) * (weight / chance), drawn.w < HUGE ? drawn.w * chance : HUGE,
                      drawn.z > 0.0 ? LOBE_INNER : LOBE_REFRACTED);
}

BsdfSample bsdf_sample(Bsdf b, vec2 random)
{
    mat3 axes = bsdf_axes(b);
    vec3 c = b.chances, v = vec3((b.view * axes).xy, b.n_v);
    bool diffuse = random.x < c.x || c.x == 1.0, transmitted = c.z > 0.0 && random.x >= c.x + c.y;
    float beyond = (random.x - c.x - c.y) / max(c.z * bsdf_refracted_share(b), TINY);
    random.x = min((diffuse ? random.x : random.x - c.x) / max(diffuse ? c.x : c.y, TINY), 0.9999999);
    vec3 h = sample_visible_normal(v, bsdf_alphas(b), random), l = diffuse ? sample_cosine(random) : reflect(-v, h);
#ifdef LOBES
    float masking = smith_sample_weight(v, l, bsdf_alphas(b)), distribution = ggx_distribution(h, bsdf_alphas(b));
#else
    float masking = smith_sample_weight(v.z, l.z, b.alpha), distribution = ggx_distribution(dot(h.xy, h.xy), b.alpha);
#endif
    vec3 weight = transmitted ? b.transmitted : diffuse ? b.diffuse + PI * bsdf_sheen_excess(b, axes * l) : bsdf_fresnel(b, dot(v, h)) * masking;
    float chance = transmitted ? c.z * (1.0 - bsdf_refracted_share(b)) : diffuse ? c.x : c.y;
    float pdf = diffuse ? l.z / PI : bsdf_specular_pdf(b, distribution);
    BsdfSample drawn = BsdfSample(transmitted ? -b.view : axes * l, chance > 0.0 ? weight / chance : vec3(0.0), pdf * chance,
                                  transmitted ? LOBE_TRANSMITTED : diffuse ? LOBE_DIFFUSE : LOBE_SPECULAR);
#ifdef REFRACTION
    if (transmitted && (beyond < 1.0 || b.transmitted == vec3(0.0)))
        drawn = bsdf_sample_refracted(b, vec2(min(beyond, 0.9999999), random.y));
#endif
    return drawn;
}
