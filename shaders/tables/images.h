/* The rows of materials, their maps and video screens, for C and GLSL. */
#ifndef GLISK_TABLES_IMAGES_H
#define GLISK_TABLES_IMAGES_H

#include "tables/material.h"

// clang-format off
/* Here `specular_color` is F0, and `alpha_cutoff` is -1 for a blended surface. The maps are in the order of their slots. */
#define MATERIAL_ROW(X) MATERIAL_FACTORS(X##_FACTOR) X(uint, workflow) X(uint, one_sided) X(int, first_map) X(int, map_count)

#define MAP_ROW(X) \
    X(vec3, to_u) X(int, slot) X(vec3, to_v) X(float, strength) \
    X(int, image) X(uint, flags) X(int, wrap_u) X(int, wrap_v) /* repeat, clamp or mirror */

#define IMAGE_ROW(X) X(int, first_level) X(int, last_level) X(int, width) X(int, height)

/* `gain` brings a float image's texels back. */
#define LEVEL_ROW(X) X(int, first) X(int, width) X(int, height) X(float, gain)

#define SCREEN_ROW(X) \
    X(vec3, centre) X(float, intensity) \
    X(vec3, right) X(float, half_width) X(vec3, up) X(float, half_height) /* of its picture, without the bars */ \
    X(int, first_level) X(int, level_count) X(int, emitter_samples) X(int, mask_level) /* 0 samples: an area light */ \
    X(vec4, mask_ends) X(vec2, region) X(int, uv_samples)
// clang-format on

#define WORKFLOW_METALLIC 0U
#define WORKFLOW_UNLIT 1U
#define WORKFLOW_SPECULAR_GLOSSINESS 2U

#define MAP_SECOND_UV 1U
#define MAP_NEAREST 2U
#define MAP_SRGB 4U

/* A flag beside an image's last level. */
#define SHARED_EXPONENT (1 << 8)

/* A page of maps has 2 to this power rows. */
#define PAGE_ROW_BITS 14

#endif
