/* The field table: a material, in a request or in a file. */
#include <string.h>

#include "request/field.h"

// clang-format off
#define JSON_float(v) #v
#define JSON_PAIR(first, second) "[" #first ", " #second "]"
#define JSON_vec2(pair) JSON_PAIR pair
#define JSON_vec3(v) "[" #v ", " #v ", " #v "]"
#define JSON_vec4(v) "[" #v ", " #v ", " #v ", " #v "]"
#define DEFAULT(type, name, initial, map) __attribute__((unused)) static const char default_##name[] = JSON_##type(initial);
MATERIAL_FACTORS(DEFAULT)

#define MEMBER(key, kind, member) FIELD(key, kind, material_spec, member), .reads = READS_STATIC_MATERIALS, \
    .given_offset = offsetof(material_spec, given.member)
#define ROW(member, kind) MEMBER(#member, kind, member)
#define FACTOR(member, kind) ROW(member, kind), .initial = default_##member
#define MAP(key, slot) MEMBER(key, asset, maps[slot])
#define ZERO_OR_ONE(member) "Without it, 0, or 1 beside `" #member "_map`."
static const field material_rows[] = {
    {FACTOR(base_color, color_alpha), RANGE(0, 1),
     .help = "The diffuse colour, or a metal's reflectance."},
    {ROW(metallic, number), RANGE(0, 1),
     .help = "0 for a non-metal, 1 for a metal. Without it, 0, or 1 beside `metallic_roughness_map`."},
    {FACTOR(roughness, number), RANGE(0, 1), .help = "0 is a mirror, 1 is matte."},
    {ROW(emissive, color), RADIANCE,
     .help = "The light that the surface gives off. Without it, none, or 1 beside `emissive_map`."},
    {ROW(alpha_mode, choice), .initial = "\"opaque\"", CHOICES("opaque", "mask", "blend"),
     .help = "What the alpha of `base_color` does: nothing, cut the surface out, or let what is behind show through."},
    {FACTOR(alpha_cutoff, number), RANGE(0, 1),
     .help = "A mask is cut out where alpha is below this."},
    {MAP("base_color_map", MAP_BASE_COLOR), .help = "An sRGB picture that multiplies `base_color`."},
    {MAP("normal_map", MAP_NORMAL), .help = "Tangent-space normals with green up, as in glTF and OpenGL."},
    {MAP("metallic_roughness_map", MAP_METALLIC_ROUGHNESS),
     .help = "Its green multiplies `roughness`, and its blue `metallic`."},
    {MAP("occlusion_map", MAP_OCCLUSION), .help = "Its red dims the light of the surroundings."},
    {MAP("emissive_map", MAP_EMISSIVE), .help = "An sRGB picture that multiplies `emissive`."},
    {ROW(unlit, flag), .initial = "false",
     .help = "Shows `base_color` as it is, whatever the light. It then reflects and transmits nothing."},
    {FACTOR(ior, ior), RANGE(1, 1e6),
     .help = "The index of refraction, which also sets how much a non-metal reflects. 0 is infinite, and reflects all."},
    {FACTOR(specular, number), RANGE(0, 1), .help = "Multiplies a non-metal's specular reflection, at every angle."},
    {MAP("specular_map", MAP_SPECULAR), .help = "Its alpha multiplies `specular`."},
    {FACTOR(specular_color, color), RANGE(0, 1e6), .help = "Multiplies what a non-metal reflects head-on."},
    {MAP("specular_color_map", MAP_SPECULAR_COLOR), .help = "An sRGB picture that multiplies `specular_color`."},
    {ROW(transmission, number), RANGE(0, 1),
     .help = "The share of a non-metal that is glass, tinted by `base_color` and frosted by `roughness`. "
             ZERO_OR_ONE(transmission)},
    {MAP("transmission_map", MAP_TRANSMISSION), .help = "Its red multiplies `transmission`."},
    {ROW(thickness, number), RANGE(0, 1e9), .unit = "m",
     .help = "0 is a thin wall. Above 0 the mesh bounds a volume, which refracts and absorbs. " ZERO_OR_ONE(thickness)},
    {ROW(thickness_map, asset),
     .help = "Marks a volume. Its texels are not read, since rays find the true distance through the mesh."},
    {FACTOR(attenuation_color, color), RANGE(0, 1),
     .help = "What is left of white light after `attenuation_distance` inside a volume."},
    {ROW(attenuation_distance, number), LENGTH,
     .help = "The distance that turns white light into `attenuation_color`. Without it, a volume absorbs nothing."},
    {FACTOR(dispersion, number), RANGE(0, 100),
     .help = "How far a volume spreads colours: 20 divided by its Abbe number. Crown glass has about 0.33."},
    {ROW(diffuse_transmission, number), RANGE(0, 1),
     .help = "The share of diffuse light that leaves by the other side, as through a leaf or paper. "
             ZERO_OR_ONE(diffuse_transmission)},
    {MAP("diffuse_transmission_map", MAP_DIFFUSE_TRANSMISSION), .help = "Its alpha multiplies `diffuse_transmission`."},
    {FACTOR(diffuse_transmission_color, color), RANGE(0, 1), .help = "The colour of diffusely transmitted light."},
    {MAP("diffuse_transmission_color_map", MAP_DIFFUSE_TRANSMISSION_COLOR),
     .help = "An sRGB picture that multiplies `diffuse_transmission_color`."},
    {ROW(clearcoat, number), RANGE(0, 1), .help = "The strength of a clear varnish over all else. " ZERO_OR_ONE(clearcoat)},
    {MAP("clearcoat_map", MAP_CLEARCOAT), .help = "Its red multiplies `clearcoat`."},
    {ROW(clearcoat_roughness, number), RANGE(0, 1),
     .help = "The roughness of the clearcoat. " ZERO_OR_ONE(clearcoat_roughness)},
    {MAP("clearcoat_roughness_map", MAP_CLEARCOAT_ROUGHNESS), .help = "Its green multiplies `clearcoat_roughness`."},
    {MAP("clearcoat_normal_map", MAP_CLEARCOAT_NORMAL),
     .help = "As `normal_map`, for the clearcoat. Without it, the clearcoat follows the mesh's normals."},
    {ROW(sheen_color, color), RANGE(0, 1),
     .help = "The colour of the glow that cloth has at grazing angles. " ZERO_OR_ONE(sheen_color)},
    {MAP("sheen_color_map", MAP_SHEEN_COLOR), .help = "An sRGB picture that multiplies `sheen_color`."},
    {ROW(sheen_roughness, number), RANGE(0, 1),
     .help = "0 keeps the sheen to a thin rim, 1 spreads it. " ZERO_OR_ONE(sheen_roughness)},
    {MAP("sheen_roughness_map", MAP_SHEEN_ROUGHNESS), .help = "Its alpha multiplies `sheen_roughness`."},
    {ROW(anisotropy, number), RANGE(0, 1),
     .help = "How far reflections stretch along the tangent, as on brushed metal. " ZERO_OR_ONE(anisotropy)},
    {FACTOR(anisotropy_rotation, number), ANGLE, .help = "Turns the stretch from the tangent toward the bitangent."},
    {MAP("anisotropy_map", MAP_ANISOTROPY),
     .help = "Its red and green are the direction in tangent space, as in a normal map. Its blue multiplies `anisotropy`."},
    {ROW(iridescence, number), RANGE(0, 1),
     .help = "The strength of a thin film's colours, as on a soap bubble. " ZERO_OR_ONE(iridescence)},
    {MAP("iridescence_map", MAP_IRIDESCENCE), .help = "Its red multiplies `iridescence`."},
    {FACTOR(iridescence_ior, number), RANGE(1, 1e6), .help = "The film's index of refraction."},
    {FACTOR(iridescence_thickness, interval), RANGE(0, 1e6), .unit = "nm",
     .help = "The film's thickness where `iridescence_thickness_map` is 0 and 1. Without that map, the second."},
    {MAP("iridescence_thickness_map", MAP_IRIDESCENCE_THICKNESS),
     .help = "Its green chooses between the two ends of `iridescence_thickness`."},
    {ROW(displacement_map, asset),
     .help = "Its red moves the surface outward along its normal. Black leaves the surface where it is."},
    {ROW(displacement_scale, number), .initial = "1", RANGE(-1e6, 1e6), .unit = "m",
     .help = "How far white moves the surface, before the object's `scale`."},
    {ROW(uv_scale, uv_scale), .initial = "[1, 1]", RANGE(-1e6, 1e6),
     .help = "How often the maps repeat across the surface."},
    {FACTOR(screen_specular, number), RANGE(0, 1000),
     .help = "Multiplies the specular reflection of screens."},
    {FACTOR(screen_diffuse, number), RANGE(0, 1000),
     .help = "Multiplies the diffuse reflection of screens."},
    {ROW(asset, asset), .holds = ASSET_MATERIAL,
     .help = "A material file, which the other fields override: JSON with these same fields, its paths relative to it."},
    {FIELD("version", integer, material_spec, version), RANGE(1, MATERIAL_FILE_VERSION),
     .given_offset = offsetof(material_spec, given.version),
     .help = "The version of a material file's format."},
    {0},
};
// clang-format on

/* A material of the scene counts only through the objects that use it. */
static unsigned material_hashed(const void *record, unsigned reads)
{
    (void)record;
    (void)reads;
    return 0;
}

/* From its material file, or from a map, beside which a factor is 1. */
static bool material_inherits(const void *record)
{
    for (const field *row = material_rows; row->name; row++)
        if (row->type == &field_asset && ((const bool *)record)[row->given_offset])
            return true;
    return false;
}

static bool override_inherits(const void *record)
{
    (void)record;
    return true;
}

const field_group material_group = {material_rows, sizeof(material_spec), .hashed = material_hashed,
                                    .inherits = material_inherits};
const field_group override_group = {material_rows, sizeof(material_spec), .inherits = override_inherits};

void material_spec_override(material_spec *spec, const material_spec *over)
{
    for (const field *row = material_rows; row->name; row++) {
        if (!((const bool *)over)[row->given_offset])
            continue;
        memcpy((char *)spec + row->offset, (const char *)over + row->offset, row->type->size);
        ((bool *)spec)[row->given_offset] = true;
    }
}
