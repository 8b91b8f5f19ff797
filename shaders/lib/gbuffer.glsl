// The layout of a G-buffer: four textures that say what each texel shows.
//
//   position  xyz, and the width of the texel there; 0 for no surface
//   normal    shading normal | triangle's normal | object id and flags | roughness and metallic
//   color     red and green | blue and alpha | emission, as three 16-bit fractions of a 16-bit float
//   material  F0's roots and F90 | occlusion, transmission and whether it is lit, the bulge | the normal without a map |
//             how strongly it shows screens

#include "lib/bsdf.glsl"
#include "tables/geometry.h"

struct Surface {
    vec3 position;
    float footprint;
    float bulge; // how far the smooth surface lies above the triangle
    vec3 normal, smooth_normal, face; // all on the viewer's side
    Material material;
    float alpha, occlusion;
    vec3 emission;
    uint object_id, flags;
    vec2 screen_strengths; // specular and diffuse
};

// A triangle that faces away from a light may still be lit by its smooth normal. Its shadow ray starts from the smooth
// surface, or the shadow's edge would follow the triangles.
vec3 terminator_lift(Surface s, vec3 direction)
{
    return s.face * (dot(s.face, direction) < 0.02 ? s.bulge : 0.0);
}

struct Packed {
    uvec4 normal, color, material;
};

// In pixels, rounded up.
float pack_bulge(Surface s)
{
    return (log2(max(s.bulge / max(s.footprint, TINY), 1e-3)) + 6.03) / 16.0;
}

Packed pack_surface(Surface s)
{
    Material m = s.material;
    uint scale = (floatBitsToUint(max(greatest(s.emission), TINY)) + 0xffffu) & 0xffff0000u;
    vec3 fraction = s.emission / uintBitsToFloat(scale);
    return Packed(uvec4(pack_direction(s.normal), pack_direction(s.face), s.object_id << SURFACE_FLAG_BITS | s.flags,
                        packUnorm2x16(vec2(m.roughness, m.metallic))),
                  uvec4(packUnorm2x16(m.color.rg), packUnorm2x16(vec2(m.color.b, s.alpha)), packUnorm2x16(fraction.rg),
                        packUnorm2x16(vec2(fraction.b, 0.0)) | scale),
                  uvec4(packUnorm4x8(vec4(sqrt(m.f0), m.f90)), packUnorm4x8(vec4(s.occlusion, m.transmission, m.lit, pack_bulge(s))),
                        pack_direction(s.smooth_normal), packHalf2x16(s.screen_strengths)));
}

Surface unpack_surface(vec4 position, Packed p)
{
    vec4 color = vec4(unpackUnorm2x16(p.color.x), unpackUnorm2x16(p.color.y));
    vec2 grain = unpackUnorm2x16(p.normal.w);
    vec4 specular = unpackUnorm4x8(p.material.x), rest = unpackUnorm4x8(p.material.y);
    vec3 emission = vec3(unpackUnorm2x16(p.color.z), unpackUnorm2x16(p.color.w).x) * uintBitsToFloat(p.color.w & 0xffff0000u);
    Material material = Material(color.rgb, grain.x, grain.y, specular.rgb * specular.rgb, specular.a, rest.y, rest.z > 0.0);
    return Surface(position.xyz, position.w, rest.w > 0.0 ? position.w * exp2(rest.w * 16.0 - 6.0) : 0.0, unpack_direction(p.normal.x), unpack_direction(p.material.z),
                   unpack_direction(p.normal.y), material, color.a, rest.x, emission, p.normal.z >> SURFACE_FLAG_BITS,
                   p.normal.z & ((1u << SURFACE_FLAG_BITS) - 1u), unpackHalf2x16(p.material.w));
}

// The G-buffer that the pass works on.
uniform sampler2D gbuffer_position;
uniform usampler2D gbuffer_normal, gbuffer_color, gbuffer_material;

// The point that it is seen from, or with w = 0 the direction toward an orthographic camera.
uniform vec4 eye;
uniform bool baking; // it is of probes, so nothing dynamic may count

Surface surface_at(ivec2 pixel)
{
    return unpack_surface(texelFetch(gbuffer_position, pixel, 0),
                          Packed(texelFetch(gbuffer_normal, pixel, 0), texelFetch(gbuffer_color, pixel, 0),
                                 texelFetch(gbuffer_material, pixel, 0)));
}

vec3 toward_eye(vec3 position)
{
    return unit(eye.xyz - position * eye.w);
}
