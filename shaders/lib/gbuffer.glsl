// The layout of a G-buffer: three textures that say what each texel shows.
//
//   position  xyz, and the width of the texel there; 0 for no surface
//   shape     shading normal | triangle's normal | object id and flags | roughness and metallic
//   paint     red and green | blue and alpha | emission, as three 16-bit fractions of a 16-bit float
#ifndef LIB_GBUFFER
#define LIB_GBUFFER

#include "lib/brdf.glsl"

// As instance_flags in renderer/scene/scene.h.
const uint RECEIVES_SSR = 2u;
const uint IN_REFLECTIONS = 4u;
const uint DYNAMIC = 8u;
const uint TRACED = 16u; // its reflection needs rays
const int MIRROR_SHIFT = 5;  // the other flags number its planar mirror
const int FLAG_BITS = 10;

struct Surface {
    vec3 position;
    float footprint;
    vec3 normal, face; // both on the viewer's side
    Material material;
    float alpha;
    vec3 emission;
    uint object_id, flags;
};

uvec4 pack_shape(Surface s)
{
    return uvec4(pack_direction(s.normal), pack_direction(s.face), s.object_id << FLAG_BITS | s.flags,
                 packUnorm2x16(vec2(s.material.roughness, s.material.metallic)));
}

uvec4 pack_paint(Surface s)
{
    uint scale = (floatBitsToUint(max(greatest(s.emission), TINY)) + 0xffffu) & 0xffff0000u;
    vec3 fraction = s.emission / uintBitsToFloat(scale);
    return uvec4(packUnorm2x16(s.material.color.rg), packUnorm2x16(vec2(s.material.color.b, s.alpha)),
                 packUnorm2x16(fraction.rg), packUnorm2x16(vec2(fraction.b, 0.0)) | scale);
}

Surface unpack_surface(vec4 position, uvec4 shape, uvec4 paint)
{
    vec4 color = vec4(unpackUnorm2x16(paint.x), unpackUnorm2x16(paint.y));
    vec2 finish = unpackUnorm2x16(shape.w);
    vec3 emission =
        vec3(unpackUnorm2x16(paint.z), unpackUnorm2x16(paint.w).x) * uintBitsToFloat(paint.w & 0xffff0000u);
    return Surface(position.xyz, position.w, unpack_direction(shape.x), unpack_direction(shape.y),
                   Material(color.rgb, finish.x, finish.y), color.a, emission, shape.z >> FLAG_BITS,
                   shape.z & ((1u << FLAG_BITS) - 1u));
}

// The G-buffer that the pass works on.
uniform sampler2D surface_position;
uniform usampler2D surface_shape, surface_paint;

// The point that it is seen from, or with w = 0 the direction toward an orthographic camera.
uniform vec4 eye;

Surface surface_at(ivec2 pixel)
{
    return unpack_surface(texelFetch(surface_position, pixel, 0), texelFetch(surface_shape, pixel, 0),
                          texelFetch(surface_paint, pixel, 0));
}

vec3 toward_eye(vec3 position)
{
    return unit(eye.xyz - position * eye.w);
}

#endif
