// A material at one point: how its factors and maps make it, and how a G-buffer holds it. Every program of a
// scene gets LOBES for sheen, anisotropy, iridescence or diffuse transmission, GLASS for transmission, TINTS if that has a
// colour, and REFRACTION if it bends.

#include "lib/refraction.glsl"
#include "lib/row.glsl"
#include "lib/thin_film.glsl"
#include "tables/images.h"

ROW(MaterialRow, material_read, MATERIAL_ROW)

// GLSL has no enum. A variable that nothing changes folds to a constant all the same.
#define MAP_SLOT(slot, srgb) int slot = map_slot_count++;
int map_slot_count = 0;
MATERIAL_MAPS(MAP_SLOT)

const float DIELECTRIC_F0 = 0.04;

struct Lobes {
    vec3 sheen;
    float sheen_roughness;
    vec3 tangent;
    float anisotropy;
    float roughness; // across the tangent. The material's own then stands for both ways.
    float azimuth;   // the cosine from the tangent to the view, in the surface's plane
    vec3 film;       // what iridescence adds to the F0 of metal
    float back_share; // of diffuse light, that crosses the surface
    vec3 back;       // the colour of that
};

const Lobes NO_LOBES = Lobes(vec3(0.0), 0.0, vec3(1.0, 0.0, 0.0), 0.0, 0.0, 0.7, vec3(0.0), 0.0, vec3(0.0));

struct Material {
    vec3 color;
    float roughness, metallic;
    vec3 f0; // of its non-metal part, head-on
    float f90; // and at a grazing angle
    float transmission;
    bool lit; // else its colour is only shown
    float eta;      // as in lib/refraction.glsl, or 0 if what it transmits goes straight on
    bool refracted; // only its refracted light is wanted, which takes the place of the GGX lobe
    Lobes lobes;
};

// Multiplies the factors by one texel of a map.
void material_apply(inout MaterialRow row, int slot, vec4 texel)
{
    row.base_color *= slot == MAP_BASE_COLOR ? texel : vec4(1.0);
    row.emissive *= slot == MAP_EMISSIVE ? texel.rgb : vec3(1.0);
    row.specular_color *= slot == MAP_SPECULAR_COLOR ? texel.rgb : vec3(1.0);
    if (slot == MAP_SPECULAR_COLOR && row.workflow == WORKFLOW_SPECULAR_GLOSSINESS)
        row.roughness = 1.0 - (1.0 - row.roughness) * texel.a;
    row.roughness *= slot == MAP_METALLIC_ROUGHNESS ? texel.g : 1.0;
    row.metallic *= slot == MAP_METALLIC_ROUGHNESS ? texel.b : 1.0;
    row.specular *= slot == MAP_SPECULAR ? texel.a : 1.0;
    row.transmission *= slot == MAP_TRANSMISSION ? texel.r : 1.0;
    row.clearcoat *= slot == MAP_CLEARCOAT ? texel.r : 1.0;
    row.clearcoat_roughness *= slot == MAP_CLEARCOAT_ROUGHNESS ? texel.g : 1.0;
#ifdef LOBES
    row.sheen_color *= slot == MAP_SHEEN_COLOR ? texel.rgb : vec3(1.0);
    row.sheen_roughness *= slot == MAP_SHEEN_ROUGHNESS ? texel.a : 1.0;
    row.anisotropy *= slot == MAP_ANISOTROPY ? texel.b : 1.0;
    row.iridescence *= slot == MAP_IRIDESCENCE ? texel.r : 1.0;
    row.iridescence_thickness.y = mix(row.iridescence_thickness.x, row.iridescence_thickness.y, slot == MAP_IRIDESCENCE_THICKNESS ? texel.g : 1.0);
    row.diffuse_transmission *= slot == MAP_DIFFUSE_TRANSMISSION ? texel.a : 1.0;
    row.diffuse_transmission_color *= slot == MAP_DIFFUSE_TRANSMISSION_COLOR ? texel.rgb : vec3(1.0);
#endif
}

// Whether its transmission bends, as INSTANCE_REFRACTS has it. `row` is before any map.
float material_eta(MaterialRow row)
{
#ifdef REFRACTION
    return row.transmission == 0.0 ? 0.0 : row.thickness > 0.0 ? max(row.ior, 1.0) : row.roughness > FROSTED_ROUGHNESS && row.ior != 1.0 ? THIN_WALL : 0.0;
#else
    return 0.0;
#endif
}

float material_alpha(MaterialRow row)
{
    return row.alpha_cutoff >= 0.0 ? step(row.alpha_cutoff, row.base_color.a) : row.base_color.a;
}

// Diffuse and specular colours are a dielectric whose F0 is free.
Material material_of(MaterialRow row)
{
    bool lit = row.workflow != WORKFLOW_UNLIT;
    float weight = lit ? row.specular : 0.0;
    return Material(min(row.base_color.rgb, 1.0), row.roughness, lit ? row.metallic : 0.0,
                    min(row.specular_color, 1.0) * weight, weight, row.transmission, lit, 0.0, false, NO_LOBES);
}

// Along the tangent and across it.
vec2 lobes_alphas(Lobes lobes)
{
    return vec2(mix(square(lobes.roughness), 1.0, square(lobes.anisotropy)), square(lobes.roughness));
}

void lobes_face(inout Lobes lobes, vec3 normal, vec3 view)
{
    lobes.azimuth = saturate(abs(dot(lobes.tangent, unit(view - normal * dot(normal, view)))));
}

// With `filmed`, iridescence becomes the F0 that matches it from this view.
void material_add_lobes(inout Material m, MaterialRow row, vec3 normal, vec3 tangent, vec3 view, bool filmed)
{
    m.lobes = Lobes(row.sheen_color, row.sheen_roughness, tangent, row.anisotropy, m.roughness, 0.0, vec3(0.0), row.diffuse_transmission,
                    row.diffuse_transmission_color);
    lobes_face(m.lobes, normal, view);
    vec2 alphas = lobes_alphas(m.lobes);
    m.roughness = row.anisotropy > 0.0 ? sqrt(sqrt(alphas.x * max(alphas.y, 0.1 * alphas.x))) : m.roughness;
    float n_v = saturate(dot(normal, view)), film = row.iridescence_thickness.y > 0.0 ? row.iridescence : 0.0;
    if (filmed && film > 0.0) {
        // A partial metal has one film over its blended F0, as in Khronos's viewer, which models are made to look right in.
        vec3 f0 = film_f0(row.iridescence_ior, row.iridescence_thickness.y, mix(m.f0, m.color, m.metallic), n_v);
        m.f0 = mix(m.f0, f0, film);
        m.f90 = mix(m.f90, 1.0, film);
        m.lobes.film = (f0 - m.color) * film;
    }
}

// A sheet of clear glass, such as a clearcoat.
Material material_clear(float roughness)
{
    return Material(vec3(1.0), roughness, 0.0, vec3(DIELECTRIC_F0), 1.0, 1.0, true, 0.0, false, NO_LOBES);
}

Material material_lambert(vec3 color)
{
    return Material(color, 1.0, 0.0, vec3(0.0), 0.0, 0.0, true, 0.0, false, NO_LOBES);
}
