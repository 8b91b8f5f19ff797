/* A material's factors and maps, in glTF's terms, for C and GLSL. The structs of requests, models and scenes, their
 * defaults, and how a request overrides a model all follow from these lists. */
#ifndef GLISK_TABLES_MATERIAL_H
#define GLISK_TABLES_MATERIAL_H

// clang-format off
/* X(GLSL type, name, default of each component or a vec2's pair, the map that multiplies it). Those that every surface
 * reads come first. `anisotropy_rotation` is in degrees, and `iridescence_thickness` is the least and most, in nm. */
#define MATERIAL_FACTORS(X) \
    X(vec4, base_color, 1, MAP_BASE_COLOR) \
    X(vec3, emissive, 0, MAP_EMISSIVE) \
    X(float, alpha_cutoff, 0.5, NO_MAP) \
    X(float, metallic, 0, MAP_METALLIC_ROUGHNESS) \
    X(float, roughness, 1, MAP_METALLIC_ROUGHNESS) \
    X(float, ior, 1.5, NO_MAP) \
    X(float, specular, 1, MAP_SPECULAR) \
    X(vec3, specular_color, 1, MAP_SPECULAR_COLOR) \
    X(float, transmission, 0, MAP_TRANSMISSION) \
    X(float, clearcoat, 0, MAP_CLEARCOAT) \
    X(float, clearcoat_roughness, 0, MAP_CLEARCOAT_ROUGHNESS) \
    X(float, screen_specular, 1, NO_MAP) \
    X(float, screen_diffuse, 1, NO_MAP) \
    X(vec3, attenuation_color, 1, NO_MAP) \
    X(float, attenuation_distance, 1e30, NO_MAP) \
    X(float, thickness, 0, NO_MAP) \
    X(float, dispersion, 0, NO_MAP) \
    X(float, anisotropy, 0, MAP_ANISOTROPY) \
    X(float, anisotropy_rotation, 0, NO_MAP) \
    X(vec3, sheen_color, 0, MAP_SHEEN_COLOR) \
    X(float, sheen_roughness, 0, MAP_SHEEN_ROUGHNESS) \
    X(float, iridescence, 0, MAP_IRIDESCENCE) \
    X(float, iridescence_ior, 1.3, NO_MAP) \
    X(vec2, iridescence_thickness, (100, 400), NO_MAP) \
    X(vec3, diffuse_transmission_color, 1, MAP_DIFFUSE_TRANSMISSION_COLOR) \
    X(float, diffuse_transmission, 0, MAP_DIFFUSE_TRANSMISSION)

/* X(slot, whether it holds sRGB colour). Each is read from the channels that glTF and its extensions name. */
#define MATERIAL_MAPS(X) \
    X(MAP_BASE_COLOR, true) \
    X(MAP_EMISSIVE, true) \
    X(MAP_SPECULAR_COLOR, true) \
    X(MAP_METALLIC_ROUGHNESS, false) \
    X(MAP_NORMAL, false) \
    X(MAP_OCCLUSION, false) \
    X(MAP_SPECULAR, false) \
    X(MAP_TRANSMISSION, false) \
    X(MAP_CLEARCOAT, false) \
    X(MAP_CLEARCOAT_ROUGHNESS, false) \
    X(MAP_CLEARCOAT_NORMAL, false) \
    X(MAP_SHEEN_COLOR, true) \
    X(MAP_SHEEN_ROUGHNESS, false) \
    X(MAP_ANISOTROPY, false) \
    X(MAP_IRIDESCENCE, false) \
    X(MAP_IRIDESCENCE_THICKNESS, false) \
    X(MAP_DIFFUSE_TRANSMISSION, false) \
    X(MAP_DIFFUSE_TRANSMISSION_COLOR, true)
// clang-format on

/* A thin wall that is no rougher lets light straight through. */
#define FROSTED_ROUGHNESS 0.06F

/* The table of lobes has squares by the root of n.v and by roughness. They go across by the view's cosine to the
 * tangent, and down by anisotropy. */
#define LOBE_TABLE_SIDE 25
#define LOBE_TABLE_TILES 6

#endif
