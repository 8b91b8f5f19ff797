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

const field_group material_group = {material_rows, sizeof(material_spec), .hashed = material_hashed};
const field_group override_group = {material_rows, .size = sizeof(material_spec)};

void material_spec_override(material_spec *spec, const material_spec *over)
{
    for (const field *row = material_rows; row->name; row++) {
        if (!((const bool *)over)[row->given_offset])
            continue;
        memcpy((char *)spec + row->offset, (const char *)over + row->offset, row->type->size);
        ((bool *)spec)[row->given_offset] = true;
    }
}
