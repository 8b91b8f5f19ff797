/* The rows and flags of instances, surfaces and the BVH, for C and GLSL. */
#ifndef GLISK_TABLES_GEOMETRY_H
#define GLISK_TABLES_GEOMETRY_H

// clang-format off
#define INSTANCE_ROW(X) \
    X(vec4, to_x) X(vec4, to_y) X(vec4, to_z) /* the rows of its transform */ \
    X(int, first_triangle) X(int, material) X(uint, flags) X(uint, object_id) \
    X(vec4, mirror_plane) \
    X(vec3, low) X(float, outward) /* 1 for a solid whose triangles face out, -1 if in, else 0 */ \
    X(vec3, high) X(int, extras)   /* the offset from its vertices to their extras */

#define NO_EXTRAS (1 << 30)

/* An instance as it was a frame ago. */
#define FORMER_ROW(X) \
    X(vec4, to_x) X(vec4, to_y) X(vec4, to_z) \
    X(int, number) /* from 1, or -1 if it is new */ \
    X(int, vertex_offset) X(int, layered)

#define TLAS_ROW(X) \
    X(vec4, from_x) X(vec4, from_y) X(vec4, from_z) /* the inverse's rows, each with a coordinate of the translation */ \
    X(uint, traits) X(float, transmittance) X(int, mesh) X(int, first_triangle)
// clang-format on

#define TLAS_SOLID 1U /* a box or a sphere */
#define TLAS_LOW_LOD 2U
#define TLAS_ALPHA_VARIES 4U

/* What a ray may ask of an instance. */
#define RAY_CASTS_SHADOW 1U
#define RAY_IN_REFLECTIONS 2U
#define RAY_DYNAMIC 4U
#define RAY_SCREEN 8U
#define RAY_MASK_BITS 4

/* A G-buffer's flags. Those above SURFACE_MIRROR_SHIFT number its planar mirror. */
#define SURFACE_CATCHER 1U
#define SURFACE_RECEIVES_SSR 2U
#define SURFACE_IN_REFLECTIONS 4U
#define SURFACE_DYNAMIC 8U
#define SURFACE_TRACED 16U /* its reflection needs rays */
#define SURFACE_MIRROR_SHIFT 5
#define SURFACE_FLAG_BITS 10

/* Which layer of a surface is wanted. Normal maps are left out where texels are too far apart to follow them. */
#define LAYER_UNMAPPED 0
#define LAYER_BASE 1
#define LAYER_CLEARCOAT 2

#endif
