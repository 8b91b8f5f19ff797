// A material at one point: how its factors and maps make it, and how a G-buffer holds it.

#include "lib/math.glsl"
#include "lib/row.glsl"
#include "tables/images.h"

ROW(MaterialRow, material_read, MATERIAL_ROW)

// GLSL has no enum. A variable that nothing changes folds to a constant all the same.
#define MAP_SLOT(slot, srgb) int slot = map_slot_count++;
int map_slot_count = 0;
MATERIAL_MAPS(MAP_SLOT)

const float DIELECTRIC_F0 = 0.04;

struct Material {
    vec3 color;
    float roughness, metallic;
    vec3 f0; // of its non-metal part, head-on
    float f90; // and at a grazing angle
    float transmission;
    bool lit; // else its colour is only shown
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
                    min(row.specular_color, 1.0) * weight, weight, row.transmission, lit);
}

// A sheet of clear glass, such as a clearcoat.
Material material_clear(float roughness)
{
    return Material(vec3(1.0), roughness, 0.0, vec3(DIELECTRIC_F0), 1.0, 1.0, true);
}
