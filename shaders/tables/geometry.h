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

/* A BVH is a table of nodes and leaves, each of BVH_ROW_TEXELS. A node has up to four children in consecutive rows, the
 * nodes before the leaves. A side of a child's box is `origin` plus a byte times a step; a step is the upper half of a float. */
#define BVH_NODE_ROW(X) \
    X(vec3, origin) X(int, first_child) \
    X(uint, low_x) X(uint, low_y) X(uint, low_z) X(uint, steps_xy) \
    X(uint, high_x) X(uint, high_y) X(uint, high_z) X(uint, step_z) /* below the step: a bit for each node, then each leaf */

/* A leaf of a BLAS: the triangles abc and dcb. Each is given as its index times 4, plus which of its corners a or d is.
 * Where there is no second, d is b. The label and the transmittance are 0 unless instances are merged. */
#define BLAS_ROW(X) \
    X(vec3, a) X(uint, label) \
    X(vec3, b) X(float, transmittance) \
    X(vec3, c) X(int, first) \
    X(vec3, d) X(int, second)

/* A leaf of a TLAS. */
#define TLAS_ROW(X) \
    X(vec4, from_x) X(vec4, from_y) X(vec4, from_z) /* the inverse's rows, each with a coordinate of the translation */ \
    X(uint, label) X(float, transmittance) X(int, blas)
// clang-format on

#define BVH_ROW_TEXELS 4
#define BVH_MOST_LEVELS 36

/* A label is an instance's index, above these flags and the RAY flags. */
#define LABEL_SOLID 16U /* a box or a sphere */
#define LABEL_LOW_LOD 32U
#define LABEL_ALPHA_VARIES 64U
#define LABEL_FLAG_BITS 7

/* What a ray may ask of an instance. */
#define RAY_CASTS_SHADOW 1U
#define RAY_IN_REFLECTIONS 2U
#define RAY_DYNAMIC 4U
#define RAY_SCREEN 8U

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
#define LAYER_EMITTER 3 /* as LAYER_UNMAPPED, at a point that was drawn, so no alpha test has found it */

/* Which light of a surface a G-buffer is for. */
#define SIDE_FRONT 0
#define SIDE_BACK 1      /* that of diffuse transmission */
#define SIDE_REFRACTED 2 /* its object ids are then twice the material's index, plus 1 where the eye's ray enters */

#endif
