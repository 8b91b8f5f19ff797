/* Makes a C struct from a row of shaders/tables. shaders/lib/row.glsl makes the shader that reads it. */
#ifndef GLISK_GPU_ROW_H
#define GLISK_GPU_ROW_H

#include <cglm/struct.h>
#include <stdint.h>

typedef uint32_t row_uint;
typedef int32_t row_int;
typedef float row_float;
typedef vec2s row_vec2;
typedef vec3s row_vec3;
typedef vec4s row_vec4;

#define ROW_MEMBER(type, name) row_##type name;
#define ROW_BYTES(type, name) +sizeof(row_##type) // NOLINT(bugprone-macro-parentheses): a term of a sum
#define ROW_MEMBER_FACTOR(type, name, initial, map) ROW_MEMBER(type, name)
#define ROW_BYTES_FACTOR(type, name, initial, map) ROW_BYTES(type, name)

/* A row takes whole texels of four words. */
// NOLINTBEGIN(bugprone-macro-parentheses): `name` is declared
#define ROW(name, MEMBERS)                                                                                             \
    typedef struct __attribute__((aligned(16))) {                                                                      \
        MEMBERS(ROW_MEMBER)                                                                                            \
    } name;                                                                                                            \
    _Static_assert(sizeof(name) == (15 MEMBERS(ROW_BYTES)) / 16 * 16, "a vec4 of " #name " does not start a texel")
// NOLINTEND(bugprone-macro-parentheses)

#endif
