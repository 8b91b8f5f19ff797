// Makes a struct from a row of shaders/tables, and a function that reads the one at a texel of a table. The compiler
// drops the fetches of members that are not used. renderer/gpu/row.h makes the C struct.

#define ROW_WORD(i) texelFetch(table, texel + (word + i >> 2))[word + i & 3]
#define ROW_READ_uint ROW_WORD(0)
#define ROW_READ_int int(ROW_WORD(0))
#define ROW_READ_float uintBitsToFloat(ROW_WORD(0))
#define ROW_READ_vec2 uintBitsToFloat(uvec2(ROW_WORD(0), ROW_WORD(1)))
#define ROW_READ_vec3 uintBitsToFloat(uvec3(ROW_WORD(0), ROW_WORD(1), ROW_WORD(2)))
#define ROW_READ_vec4 uintBitsToFloat(texelFetch(table, texel + (word >> 2)))
const int ROW_WORDS_uint = 1, ROW_WORDS_int = 1, ROW_WORDS_float = 1, ROW_WORDS_vec2 = 2, ROW_WORDS_vec3 = 3, ROW_WORDS_vec4 = 4;

#define ROW_MEMBER(type, name) type name;
#define ROW_COUNT(type, name) + ROW_WORDS_##type
#define ROW_READ(type, name) row.name = ROW_READ_##type; word += ROW_WORDS_##type;
#define ROW_MEMBER_FACTOR(type, name, initial, map) ROW_MEMBER(type, name)
#define ROW_COUNT_FACTOR(type, name, initial, map) ROW_COUNT(type, name)
#define ROW_READ_FACTOR(type, name, initial, map) ROW_READ(type, name)

#define ROW_TEXELS(MEMBERS) ((3 MEMBERS(ROW_COUNT)) / 4)
#define ROW(Name, read, MEMBERS) \
    struct Name { MEMBERS(ROW_MEMBER) }; \
    Name read(usamplerBuffer table, int texel) { Name row; int word = 0; MEMBERS(ROW_READ) return row; }
