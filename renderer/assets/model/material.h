/* How a surface looks, in glTF's terms. */
#ifndef GLISK_ASSETS_MODEL_MATERIAL_H
#define GLISK_ASSETS_MODEL_MATERIAL_H

#include <cglm/struct.h>

#include "request/request.h"

/* Each is read from the channels that glTF and its extensions name. shaders/gpu_scene/maps.glsl has the same order. */
typedef enum {
    MAP_BASE_COLOR, /* or the diffuse colour beside `specular_glossiness` */
    MAP_EMISSIVE,
    MAP_SPECULAR_COLOR, /* with the glossiness in alpha beside `specular_glossiness` */
    MAP_METALLIC_ROUGHNESS,
    MAP_NORMAL,
    MAP_OCCLUSION,
    MAP_SPECULAR,
    MAP_TRANSMISSION,
    MAP_CLEARCOAT,
    MAP_CLEARCOAT_ROUGHNESS,
    MAP_CLEARCOAT_NORMAL,
    MAP_SLOTS,
} map_slot;

typedef enum { WRAP_REPEAT, WRAP_CLAMP, WRAP_MIRROR } wrap_kind;

typedef struct {
    bool used;
    uint32_t image;        /* among those of the model or the scene that holds the material */
    int uv_set;            /* 0 or 1 */
    float transform[2][3]; /* rows: u and v as functions of (u, v, 1) */
    wrap_kind wrap[2];
    bool nearest;   /* when magnified */
    float strength; /* a normal map's scale, an occlusion map's strength */
} material_map;

typedef struct {
    vec4s base_color;
    vec3s emissive; /* its strength included */
    float metallic, roughness;
    alpha_kind alpha_mode;
    float alpha_cutoff;
    float ior, specular;
    vec3s specular_color;
    float transmission, clearcoat, clearcoat_roughness;
    float screen_specular, screen_diffuse;
    bool one_sided, unlit;
    bool specular_glossiness; /* then `specular_color` is F0 and `roughness` is 1 - glossiness */
    material_map maps[MAP_SLOTS];
} material;

/* White, matte, opaque and two-sided. */
static inline material material_plain(void)
{
    return (material){.base_color = {{1, 1, 1, 1}},
                      .roughness = 1,
                      .alpha_cutoff = 0.5F,
                      .ior = 1.5F,
                      .specular = 1,
                      .screen_specular = 1,
                      .screen_diffuse = 1,
                      .specular_color = {{1, 1, 1}}};
}

#endif
