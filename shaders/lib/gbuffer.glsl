// The layout of a G-buffer: four textures that say what each texel shows.
//
//   position  xyz, and the width of the texel there; 0 for no surface
//   shape     shading normal | triangle's normal | object id and flags | roughness and metallic
//   paint     red and green | blue and alpha | emission, as three 16-bit fractions of a 16-bit float
//   finish    F0's roots and F90 | occlusion, transmission and whether it is lit | the normal without a map |
//             how strongly it shows screens
#ifndef LIB_GBUFFER
#define LIB_GBUFFER

#include "lib/bsdf.glsl"

// As surface_flags() in renderer/gpu_scene/geometry.c.
const uint CATCHER = 1u;
const uint RECEIVES_SSR = 2u;
const uint IN_REFLECTIONS = 4u;
const uint DYNAMIC = 8u;
const uint TRACED = 16u; // its reflection needs rays
const int MIRROR_SHIFT = 5;  // the other flags number its planar mirror
const int FLAG_BITS = 10;

struct Surface {
    vec3 position;
    float footprint;
    vec3 normal, smooth_normal, face; // all on the viewer's side
    Material material;
    float alpha, occlusion;
    vec3 emission;
    uint object_id, flags;
    vec2 screen_strengths; // specular and diffuse
};

struct Packed {
    uvec4 shape, paint, finish;
};

Packed pack_surface(Surface s)
{
    Material m = s.material;
    uint scale = (floatBitsToUint(max(greatest(s.emission), TINY)) + 0xffffu) & 0xffff0000u;
    vec3 fraction = s.emission / uintBitsToFloat(scale);
    return Packed(uvec4(pack_direction(s.normal), pack_direction(s.face), s.object_id << FLAG_BITS | s.flags,
                        packUnorm2x16(vec2(m.roughness, m.metallic))),
                  uvec4(packUnorm2x16(m.color.rg), packUnorm2x16(vec2(m.color.b, s.alpha)), packUnorm2x16(fraction.rg),
                        packUnorm2x16(vec2(fraction.b, 0.0)) | scale),
                  uvec4(packUnorm4x8(vec4(sqrt(m.f0), m.f90)), packUnorm4x8(vec4(s.occlusion, m.transmission, m.lit, 0.0)),
                        pack_direction(s.smooth_normal), packHalf2x16(s.screen_strengths)));
}

Surface unpack_surface(vec4 position, Packed p)
{
    vec4 color = vec4(unpackUnorm2x16(p.paint.x), unpackUnorm2x16(p.paint.y));
    vec2 grain = unpackUnorm2x16(p.shape.w);
    vec4 specular = unpackUnorm4x8(p.finish.x), rest = unpackUnorm4x8(p.finish.y);
    vec3 emission = vec3(unpackUnorm2x16(p.paint.z), unpackUnorm2x16(p.paint.w).x) * uintBitsToFloat(p.paint.w & 0xffff0000u);
    Material material = Material(color.rgb, grain.x, grain.y, specular.rgb * specular.rgb, specular.a, rest.y, rest.z > 0.0);
    return Surface(position.xyz, position.w, unpack_direction(p.shape.x), unpack_direction(p.finish.z),
                   unpack_direction(p.shape.y), material, color.a, rest.x, emission, p.shape.z >> FLAG_BITS,
                   p.shape.z & ((1u << FLAG_BITS) - 1u), unpackHalf2x16(p.finish.w));
}

// The G-buffer that the pass works on.
uniform sampler2D surface_position;
uniform usampler2D surface_shape, surface_paint, surface_finish;

// The point that it is seen from, or with w = 0 the direction toward an orthographic camera.
uniform vec4 eye;

Surface surface_at(ivec2 pixel)
{
    return unpack_surface(texelFetch(surface_position, pixel, 0),
                          Packed(texelFetch(surface_shape, pixel, 0), texelFetch(surface_paint, pixel, 0),
                                 texelFetch(surface_finish, pixel, 0)));
}

vec3 toward_eye(vec3 position)
{
    return unit(eye.xyz - position * eye.w);
}

#endif
