// Reads material maps. All their levels lie end to end in up to four textures, the pages, so any pass can reach any map
// by index, at any size and with any wrapping. renderer/gpu_scene/maps.c fills them.
// PLAIN_MAPS is for a scene with one page and no shared exponents.

#include "lib/material.glsl"

ROW(Map, map_read_row, MAP_ROW)
ROW(Image, image_read, IMAGE_ROW)
ROW(Level, level_row_read, LEVEL_ROW)

uniform usamplerBuffer material_table; // the materials, then their maps
uniform usamplerBuffer image_table;    // the images, then their levels
uniform usampler2D image_page_0, image_page_1, image_page_2, image_page_3;
uniform int image_row_bits;
uniform vec2 map_sharpness; // jittered frames filter too, so a pixel's short and long side count only this much

// Map `index` of a material.
Map map_fetch(MaterialRow material, int index)
{
    return map_read_row(material_table, material.first_map + index * ROW_TEXELS(MAP_ROW));
}

// Both UV sets, or with w = 0 a change in them, to the map's own coordinates.
vec2 map_place(Map map, vec4 sets, float w)
{
    return vec3((map.flags & MAP_SECOND_UV) != 0u ? sets.zw : sets.xy, w) * mat2x3(map.to_u, map.to_v);
}

ivec2 map_wrap(Map map, vec2 texel, vec2 extent)
{
    vec2 twice = mod(texel + 0.5, 2.0 * extent);
    vec2 wrapped = mix(mod(texel + 0.5, extent), min(twice, 2.0 * extent - twice), equal(ivec2(map.wrap_u, map.wrap_v), ivec2(2)));
    return ivec2(clamp(mix(wrapped, texel, equal(ivec2(map.wrap_u, map.wrap_v), ivec2(1))), vec2(0.0), extent - 0.5));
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

// With `cut_out`, a texel's colour counts as far as it is there.
vec4 map_level(Map map, int row, vec2 uv, bool blocky, bool shared_exponent, bool cut_out)
{
    Level level = level_row_read(image_table, row);
    vec2 extent = vec2(level.width, level.height);
    vec2 at = uv * extent - 0.5, corner = floor(at), blend = blocky ? step(0.5, at - corner) : at - corner;
    ivec2 a = map_wrap(map, corner, extent), b = map_wrap(map, corner + 1.0, extent);
    ivec2 rows = level.first + ivec2(a.y, b.y) * level.width;
    bool color = (map.flags & MAP_SRGB) != 0u;
    int bits = image_row_bits;
    mat4 texels = mat4(map_texel(rows.x + a.x, bits, color, shared_exponent), map_texel(rows.x + b.x, bits, color, shared_exponent),
                       map_texel(rows.y + a.x, bits, color, shared_exponent), map_texel(rows.y + b.x, bits, color, shared_exponent));
    vec4 weights = vec2(1.0 - blend.x, blend.x).xyxy * vec2(1.0 - blend.y, blend.y).xxyy, alphas = transpose(texels)[3];
    vec4 shown = cut_out ? weights * (alphas + 1e-4) / dot(weights, alphas + 1e-4) : weights;
    return vec4((texels * shown).rgb, dot(weights, alphas));
}

// `along` and `across` are how far the UV sets change over the pixel. Colour comes back linear. With a `cutoff` above 0,
// alpha is the share of the pixel that reaches it, which a cut-out's further levels hold already.
vec4 map_filter(Map map, vec4 sets, vec4 along, vec4 across, float cutoff)
{
    Image image = image_read(image_table, map.image);
    bool shared_exponent = image.last_level >= SHARED_EXPONENT;
    vec2 sides = vec2(length(map_place(map, along, 0.0) * vec2(image.width, image.height)), length(map_place(map, across, 0.0) * vec2(image.width, image.height)));
    float width = max(min(sides.x, sides.y) * map_sharpness.x, max(sides.x, sides.y) * map_sharpness.y);
    float detail = clamp(log2(max(width, 1.0)), 0.0, float(image.last_level & (SHARED_EXPONENT - 1)));
    vec2 uv = clamp(map_place(map, sets, 1.0), -1e6, 1e6);
#ifdef DIFFUSE
    // Diffuse rays are averaged by the hundred, so one texel each is enough.
    Level nearest = level_row_read(image_table, image.first_level + int(detail + 0.5));
    vec2 extent = vec2(nearest.width, nearest.height);
    ivec2 at = map_wrap(map, floor(uv * extent), extent);
    vec4 value = map_texel(nearest.first + at.y * nearest.width + at.x, image_row_bits, (map.flags & MAP_SRGB) != 0u, shared_exponent);
    value.a = cutoff > 0.0 && detail < 0.5 ? step(cutoff, value.a) : value.a;
#else
    vec4 value = vec4(0.0);
    for (float level = floor(detail); level < detail + 1.0; level++) {
        vec4 texel = map_level(map, image.first_level + int(level), uv, (map.flags & MAP_NEAREST) != 0u && width < 1.0, shared_exponent,
                               cutoff > 0.0 && detail > 0.0);
        texel.a = cutoff > 0.0 && level == 0.0 ? step(cutoff, texel.a) : texel.a;
        value += (1.0 - abs(level - detail)) * texel;
    }
#endif
    if ((map.flags & MAP_SRGB) != 0u)
        value.rgb = (shared_exponent ? value.rgb : srgb_decode(sqrt(value.rgb))) *
                    level_row_read(image_table, image.first_level).gain;
    return value;
}

vec4 map_read(Map map, vec4 sets, vec4 along, vec4 across)
{
    return map_filter(map, sets, along, across, 0.0);
}
