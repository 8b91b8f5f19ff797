// Reads material maps. All their levels lie end to end in up to four textures, the pages, so any pass can reach any map
// by index, at any size and with any wrapping. renderer/gpu_scene/maps.c fills them.
// PLAIN_MAPS is for a scene with one page and no shared exponents.
#ifndef LIB_MAPS
#define LIB_MAPS

#include "lib/math.glsl"

// As map_slot in renderer/assets/material.h. The first three hold colour.
const int MAP_BASE_COLOR = 0, MAP_EMISSIVE = 1, MAP_SPECULAR_COLOR = 2, MAP_METALLIC_ROUGHNESS = 3, MAP_NORMAL = 4,
          MAP_OCCLUSION = 5, MAP_SPECULAR = 6, MAP_TRANSMISSION = 7, MAP_CLEARCOAT = 8, MAP_CLEARCOAT_ROUGHNESS = 9,
          MAP_CLEARCOAT_NORMAL = 10;
const int MAP_STRIDE = 3;

// A material: base colour; emission and mask cutoff; roughness, metallic, transmission and workflow; dielectric F0 and
// specular weight; clearcoat, its roughness, and the row and count of its maps, which come in the order of their slots.
uniform samplerBuffer material_table;
const int MATERIAL_STRIDE = 6;

// For each image: the row of its first level, its last level with the flag SHARED_EXPONENT, and its size. For each level:
// its first texel, its size, and the factor that brings a float image's texels back.
uniform usamplerBuffer image_table;
uniform usampler2D image_page_0, image_page_1, image_page_2, image_page_3;
const int PAGE_ROW_BITS = 14, SHARED_EXPONENT = 1 << 8;
uniform int image_row_bits;
uniform vec2 map_sharpness; // jittered frames filter too, so a pixel's short and long side count only this much

struct Map {
    mat2x3 transform;
    int slot, image;
    float strength;
    bool second_set, nearest;
    ivec2 wrap; // repeat, clamp or mirror
};

Map map_fetch(int row)
{
    vec4 u = texelFetch(material_table, row), v = texelFetch(material_table, row + 1);
    ivec4 rest = ivec4(texelFetch(material_table, row + 2));
    return Map(mat2x3(u.xyz, v.xyz), int(u.w), rest.x, v.w, (rest.y & 1) != 0, (rest.y & 2) != 0, rest.zw);
}

// Both UV sets, or with w = 0 a change in them, to the map's own coordinates.
vec2 map_place(Map map, vec4 sets, float w)
{
    return vec3(map.second_set ? sets.zw : sets.xy, w) * map.transform;
}

ivec2 map_wrap(Map map, vec2 texel, vec2 extent)
{
    vec2 twice = mod(texel + 0.5, 2.0 * extent);
    vec2 wrapped = mix(mod(texel + 0.5, extent), min(twice, 2.0 * extent - twice), equal(map.wrap, ivec2(2)));
    return ivec2(clamp(mix(wrapped, texel, equal(map.wrap, ivec2(1))), vec2(0.0), extent - 0.5));
}

uint map_word(ivec2 at)
{
#ifndef PLAIN_MAPS
    int page = at.y >> PAGE_ROW_BITS;
    at.y &= (1 << PAGE_ROW_BITS) - 1;
    if (page == 3)
        return texelFetch(image_page_3, at, 0).x;
    if (page == 2)
        return texelFetch(image_page_2, at, 0).x;
    if (page == 1)
        return texelFetch(image_page_1, at, 0).x;
#endif
    return texelFetch(image_page_0, at, 0).x;
}

// Colour is squared, which is near enough to linear light to blend in.
vec4 map_texel(int index, int row_bits, bool color, bool shared_exponent)
{
    ivec2 at = ivec2(index & ((1 << row_bits) - 1), index >> row_bits);
    uint word = map_word(at);
#ifndef PLAIN_MAPS
    if (shared_exponent)
        return vec4(vec3(uvec3(word, word >> 9, word >> 18) & 511u) * uintBitsToFloat(((word >> 27) + 103u) << 23), 1.0);
#endif
    vec4 texel = unpackUnorm4x8(word);
    return color ? vec4(texel.rgb * texel.rgb, texel.a) : texel;
}

vec4 map_level(Map map, int row, vec2 uv, bool blocky, bool shared_exponent)
{
    ivec3 level = ivec3(texelFetch(image_table, row).xyz);
    vec2 at = uv * vec2(level.yz) - 0.5, corner = floor(at), blend = blocky ? step(0.5, at - corner) : at - corner;
    ivec2 a = map_wrap(map, corner, vec2(level.yz)), b = map_wrap(map, corner + 1.0, vec2(level.yz));
    ivec2 rows = level.x + ivec2(a.y, b.y) * level.y;
    bool color = map.slot <= MAP_SPECULAR_COLOR;
    int bits = image_row_bits;
    return mix(mix(map_texel(rows.x + a.x, bits, color, shared_exponent),
                   map_texel(rows.x + b.x, bits, color, shared_exponent), blend.x),
               mix(map_texel(rows.y + a.x, bits, color, shared_exponent),
                   map_texel(rows.y + b.x, bits, color, shared_exponent), blend.x), blend.y);
}

// `along` and `across` are how far the UV sets change over the pixel. Colour comes back linear.
vec4 map_read(Map map, vec4 sets, vec4 along, vec4 across)
{
    ivec4 image = ivec4(texelFetch(image_table, map.image));
    bool shared_exponent = image.y >= SHARED_EXPONENT;
    vec2 sides = vec2(length(map_place(map, along, 0.0) * vec2(image.zw)), length(map_place(map, across, 0.0) * vec2(image.zw)));
    float width = max(min(sides.x, sides.y) * map_sharpness.x, max(sides.x, sides.y) * map_sharpness.y);
    float detail = clamp(log2(max(width, 1.0)), 0.0, float(image.y & (SHARED_EXPONENT - 1)));
    vec2 uv = clamp(map_place(map, sets, 1.0), -1e6, 1e6);
    vec4 value = vec4(0.0);
    for (float level = floor(detail); level < detail + 1.0; level++)
        value += (1.0 - abs(level - detail)) * map_level(map, image.x + int(level), uv, map.nearest && width < 1.0,
                                                         shared_exponent);
    if (map.slot <= MAP_SPECULAR_COLOR)
        value.rgb = (shared_exponent ? value.rgb : srgb_decode(sqrt(value.rgb))) *
                    uintBitsToFloat(texelFetch(image_table, image.x).w);
    return value;
}

#endif
