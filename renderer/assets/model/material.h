/* The material of a model or a scene. tables/material.h lists its factors and maps. */
#ifndef GLISK_ASSETS_MODEL_MATERIAL_H
#define GLISK_ASSETS_MODEL_MATERIAL_H

#include <cglm/struct.h>

#include "request/request.h"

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

typedef float factor_float;
typedef vec2s factor_vec2;
typedef vec3s factor_vec3;
typedef vec4s factor_vec4;
#define FACTOR_MEMBER(type, name, initial, map) factor_##type name;

/* `emissive` includes its strength. Beside `specular_glossiness`, the base colour is the diffuse colour,
 * `specular_color` is F0 with the glossiness in its map's alpha, and `roughness` is 1 - glossiness. */
typedef struct {
    MATERIAL_FACTORS(FACTOR_MEMBER)
    alpha_kind alpha_mode;
    bool one_sided, unlit, specular_glossiness;
    material_map maps[MAP_SLOTS];
} material;

#define FILL_float(value) (float)(value)
#define FILL_PAIR(first, second)                                                                                       \
    {                                                                                                                  \
        {                                                                                                              \
            (first), (second)                                                                                          \
        }                                                                                                              \
    }
#define FILL_vec2(pair) FILL_PAIR pair
#define FILL_vec3(value) glms_vec3_broadcast(value)
#define FILL_vec4(value) glms_vec4_broadcast(value)
#define FACTOR_DEFAULT(type, name, initial, map) .name = FILL_##type(initial),

/* White, matte, opaque and two-sided. */
static inline material material_plain(void)
{
    return (material){MATERIAL_FACTORS(FACTOR_DEFAULT)};
}

/* Whether it has sheen, anisotropy, iridescence or diffuse transmission. */
static inline bool material_has_lobes(const material *m)
{
    return !m->unlit && (glms_vec3_max(m->sheen_color) > 0 || m->anisotropy > 0 || m->iridescence > 0 ||
                         m->diffuse_transmission > 0);
}

#endif
