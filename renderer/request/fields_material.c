/* The field table: a material, in a request or in a file. */
#include <string.h>

#include "request/checks.h"

// clang-format off
#define ROW(member, kind) FIELD(#member, kind, material_spec, member), .reads = READS_STATIC_MATERIALS
static const field material_rows[] = {
    [MATERIAL_BASE_COLOR] = {ROW(base_color, color_alpha), .initial = "[1, 1, 1, 1]", RANGE(0, 1),
     .help = "The diffuse colour, or a metal's reflectance."},
    [MATERIAL_METALLIC] = {ROW(metallic, number), RANGE(0, 1),
     .help = "0 for a non-metal, 1 for a metal. Without it, 0, or 1 beside `metallic_roughness_map`."},
    [MATERIAL_ROUGHNESS] = {ROW(roughness, number), .initial = "1", RANGE(0, 1), .help = "0 is a mirror, 1 is matte."},
    [MATERIAL_EMISSIVE] = {ROW(emissive, color), RADIANCE,
     .help = "The light that the surface gives off. Without it, none, or 1 beside `emissive_map`."},
    [MATERIAL_ALPHA_MODE] = {ROW(alpha_mode, choice), .initial = "\"opaque\"", CHOICES("opaque", "mask", "blend"),
     .help = "What the alpha of `base_color` does: nothing, cut the surface out, or let what is behind show through."},
    [MATERIAL_ALPHA_CUTOFF] = {ROW(alpha_cutoff, number), .initial = "0.5", RANGE(0, 1),
     .help = "A mask is cut out where alpha is below this."},
    [MATERIAL_BASE_COLOR_MAP] = {ROW(base_color_map, asset), .help = "An sRGB picture that multiplies `base_color`."},
    [MATERIAL_NORMAL_MAP] = {ROW(normal_map, asset), .help = "Tangent-space normals with green up, as in glTF and OpenGL."},
    [MATERIAL_METALLIC_ROUGHNESS_MAP] = {ROW(metallic_roughness_map, asset),
     .help = "Its green multiplies `roughness`, and its blue `metallic`."},
    [MATERIAL_OCCLUSION_MAP] = {ROW(occlusion_map, asset), .help = "Its red dims the light of the surroundings."},
    [MATERIAL_EMISSIVE_MAP] = {ROW(emissive_map, asset), .help = "An sRGB picture that multiplies `emissive`."},
    [MATERIAL_DISPLACEMENT_MAP] = {ROW(displacement_map, asset),
     .help = "Its red moves the surface outward along its normal. Black leaves the surface where it is."},
    [MATERIAL_DISPLACEMENT_SCALE] = {ROW(displacement_scale, number), .initial = "1", RANGE(-1e6, 1e6), .unit = "m",
     .help = "How far white moves the surface, before the object's `scale`."},
    [MATERIAL_UV_SCALE] = {ROW(uv_scale, uv_scale), .initial = "[1, 1]", RANGE(-1e6, 1e6),
     .help = "How often the maps repeat across the surface."},
    [MATERIAL_SCREEN_SPECULAR] = {ROW(screen_specular, number), .initial = "1", RANGE(0, 1000),
     .help = "Multiplies the specular reflection of screens."},
    [MATERIAL_SCREEN_DIFFUSE] = {ROW(screen_diffuse, number), .initial = "1", RANGE(0, 1000),
     .help = "Multiplies the diffuse reflection of screens."},
    [MATERIAL_ASSET] = {ROW(asset, asset), .holds = ASSET_MATERIAL,
     .help = "A material file, which the other fields override: JSON with these same fields, its paths relative to it."},
    [MATERIAL_VERSION] = {FIELD("version", integer, material_spec, version), RANGE(1, MATERIAL_FILE_VERSION),
     .help = "The version of a material file's format."},
    [MATERIAL_FIELDS] = {0},
};
// clang-format on

/* A material of the scene counts only through the objects that use it. */
static unsigned material_hashed(const void *record, unsigned reads)
{
    (void)record;
    (void)reads;
    return 0;
}

const field_group material_group = {material_rows, sizeof(material_spec), .check = check_material,
                                    .hashed = material_hashed};
const field_group override_group = {material_rows, sizeof(material_spec), .check = check_material};

void material_spec_override(material_spec *spec, const material_spec *over)
{
    for (unsigned i = 0; i < MATERIAL_FIELDS; i++) {
        const field *row = &material_rows[i];
        if (over->given & 1U << i)
            memcpy((char *)spec + row->offset, (const char *)over + row->offset, row->type->size);
    }
    spec->given |= over->given;
}
