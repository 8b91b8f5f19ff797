// What a material does with light: GGX with multiple scattering restored, over a Lambert base that gets the rest.

#include "lib/ggx.glsl"
#include "lib/material.glsl"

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
