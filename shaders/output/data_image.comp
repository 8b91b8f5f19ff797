#version 450
// Makes an image of data from a G-buffer, or from the reflection sources.

#include "lib/gbuffer.glsl"
#include "lib/grid.glsl"
#include "lib/tonemap.glsl"

// As glisk_image_kind in include/glisk/image.h.
const int ALBEDO = 1, NORMAL = 2, POSITION = 3, DEPTH = 4, ROUGHNESS_METALLIC = 5, REFLECTION_SOURCE = 8;

uniform int kind;
uniform int bits; // of an integer format; 0 for floats
uniform sampler2D sources, shifts;
uniform bool in_sequence;
uniform vec4 depth_plane;
uniform bool fixed_depth_unit; // so a depth may be too large to store, and is then 0
uniform vec3 offset, scale; // of position, depth and motion
uniform writeonly image2D out_image;

vec3 depth_value(vec3 position)
{
#ifdef PANORAMA
    vec3 depth = (distance(position, eye.xyz) + offset) * scale;
#else
    vec3 depth = (dot(depth_plane, vec4(position, 1.0)) + offset) * scale;
#endif
    return fixed_depth_unit && depth.x > 65535.5 / 65535.0 ? vec3(0.0) : depth;
}

vec3 source_weights(ivec2 pixel)
{
    vec4 sums = texelFetch(sources, pixel, 0);
    vec2 share = vec2(sums.x + sums.y, sums.z) / max(sums.a, TINY);
    return vec3(share, max(1.0 - share.x - share.y, 0.0));
}

vec3 surface_value(Surface s, ivec2 pixel)
{
    switch (kind) {
    case ALBEDO:
        return bits > 0 ? srgb_encode(s.material.color) : s.material.color;
    case NORMAL:
        return bits > 0 ? s.normal * 0.5 + 0.5 : s.normal;
    case POSITION:
        return (s.position + offset) * scale;
    case DEPTH:
        return depth_value(s.position);
    case ROUGHNESS_METALLIC:
        return vec3(s.material.lobes.anisotropy > 0.0 ? s.material.lobes.roughness : s.material.roughness, s.material.metallic, 0.0);
    case REFLECTION_SOURCE:
        return source_weights(pixel);
    default: // motion
        return vec3(((in_sequence ? texelFetch(shifts, pixel, 0).xy : vec2(0.0)) + offset.xy) * scale.xy, 0.0);
    }
}

void main()
{
    ivec2 pixel;
    if (!grid_pixel(pixel))
        return;
    Surface s = surface_at(pixel);
    imageStore(out_image, pixel, vec4(s.footprint > 0.0 ? surface_value(s, pixel) : vec3(0.0), 1.0));
}
