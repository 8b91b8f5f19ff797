/* A material's factors and maps, in glTF's terms, for C and GLSL. The structs of requests, models and scenes, their
 * defaults, and how a request overrides a model all follow from these lists. */
#ifndef GLISK_TABLES_MATERIAL_H
#define GLISK_TABLES_MATERIAL_H

// clang-format off
/* X(GLSL type, name, default of each component, the map that multiplies it). */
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
    X(float, screen_diffuse, 1, NO_MAP)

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
    X(MAP_CLEARCOAT_NORMAL, false)
// clang-format on

#endif
