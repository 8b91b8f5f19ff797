/* From MTL's Phong terms, and those of its PBR extension, to metallic and roughness. */
#include <math.h>

#include "assets/meshes/parts.h"

static const float NEUTRAL_ALBEDO = 0.5F, NEUTRAL_ROUGHNESS = 0.5F, BRIGHTEST = 1e12F;

static float clamped(float value, float most)
{
    return fminf(fmaxf(value, 0), most);
}

static float roughness_of(const mesh_material *source)
{
    const mtl_material *given = &source->given;
    if (given->maps[MTL_ROUGHNESS].path)
        return 1;
    if (given->roughness >= 0)
        return clamped(given->roughness, 1);
    if (!(given->shininess >= 0))
        return NEUTRAL_ROUGHNESS;
    /* Blender writes Ns = 1000 (1 - roughness)^2. Otherwise the exponent matches a Beckmann lobe whose alpha, the
     * square of the roughness, is sqrt(2 / (Ns + 2)). */
    return source->from_blender ? 1 - sqrtf(clamped(given->shininess / 1000, 1))
                                : powf(2 / (given->shininess + 2), 0.25F);
}

static float metallic_of(const mesh_material *source)
{
    const mtl_material *given = &source->given;
    if (given->maps[MTL_METALLIC].path)
        return 1;
    /* Without the PBR extension Blender marks a metal by these illumination models, and keeps the amount in Ka. */
    bool in_ambient = given->metallic < 0 && source->from_blender && (given->illum == 3 || given->illum == 6);
    return clamped(in_ambient ? given->ambient[0] : given->metallic, 1);
}

static bool is_black(const float color[3])
{
    return color[0] == 0 && color[1] == 0 && color[2] == 0;
}

material mesh_material_convert(mesh_reader *reader, const mesh_material *source)
{
    material out = material_plain();
    float neutral = reader->mesh.colors ? 1 : NEUTRAL_ALBEDO;
    out.base_color = (vec4s){{neutral, neutral, neutral, 1}};
    out.roughness = NEUTRAL_ROUGHNESS;
    if (!source)
        return out;
    const mtl_material *given = &source->given;
    /* Beside a map, exporters write a colour that it replaces: Maya's is black. */
    for (int i = 0; i < 3; i++) {
        if (given->maps[MTL_DIFFUSE].path)
            out.base_color.raw[i] = 1;
        else if (given->diffuse[0] >= 0)
            out.base_color.raw[i] = clamped(given->diffuse[i], 1);
        bool only_map = given->maps[MTL_EMISSIVE].path && is_black(given->emission);
        out.emissive.raw[i] = only_map ? 1 : clamped(given->emission[i], BRIGHTEST);
    }
    out.base_color.w = given->maps[MTL_ALPHA].path ? 1 : clamped(given->dissolve, 1);
    if (out.base_color.w < 1 || given->maps[MTL_ALPHA].path)
        out.alpha_mode = ALPHA_BLEND;
    if (out.base_color.w == 0)
        mesh_warn(reader, "the material \"%.60s\" is invisible: it has d 0 or Tr 1", given->name);
    out.roughness = roughness_of(source);
    out.metallic = metallic_of(source);
    out.specular = is_black(given->specular) && given->roughness < 0 ? 0 : 1;
    /* Many exporters write an index of 1 where they have none. */
    if (given->ior > 1)
        out.ior = clamped(given->ior, 10);
    out.clearcoat = clamped(given->clearcoat, 1);
    out.clearcoat_roughness = clamped(given->clearcoat_roughness, 1);
    mesh_maps_convert(reader, given->maps, &out);
    return out;
}
