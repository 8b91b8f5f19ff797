#version 450
// variants: VEILED
// Fills the pixels of a panorama's visibility buffer that one face of a cube shows. VEILED carries the front transmittance too.

#ifndef PANORAMA
#define PANORAMA
#endif
#include "lib/cube.glsl"
#include "lib/grid.glsl"
#include "lib/view.glsl"

uniform usampler2D face_visibility;
uniform sampler2D face_transmittance;
uniform int face;
uniform writeonly uimage2D out_visibility;
uniform writeonly image2D out_transmittance;

void main()
{
    ivec2 pixel;
    if (!grid_pixel(pixel))
        return;
    vec3 direction = view_direction(vec2(pixel) + 0.5), local = direction * cube_face_axes(face);
    if (cube_face(direction) != face)
        return;
    ivec2 side = textureSize(face_visibility, 0), at = min(ivec2((vec2(local.x, -local.y) / local.z * 0.5 + 0.5) * vec2(side)), side - 1);
    imageStore(out_visibility, pixel, texelFetch(face_visibility, at, 0));
#ifdef VEILED
    imageStore(out_transmittance, pixel, texelFetch(face_transmittance, at, 0));
#endif
}
