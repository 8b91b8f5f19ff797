// The layout of a G-buffer: the textures that say what each texel shows.
//
//   position  xyz, and the width of the texel there; 0 for no surface
//   normal    shading normal | triangle's normal | object id and flags | roughness and metallic
//   color     red and green | blue and alpha | emission, as three 16-bit fractions of a 16-bit float
//   material  F0's roots and F90 | occlusion, transmission, its kind and the bulge | the normal without a map |
//             how strongly it shows screens
//   lobes     with LOBES: sheen | tangent and roughness across it | film and anisotropy | the share of diffuse transmission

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
    uvec4 normal, color, material, lobes;
};

const float KIND_UNLIT = 0.0, KIND_REFRACTED = 0.2, KIND_REFRACTOR = 0.6, KIND_PLAIN = 1.0;

// It is all zeros for none.
uvec4 pack_lobes(Lobes l)
{
    uvec2 tangent = uvec2(ivec2(octahedral_encode(l.tangent) * 511.0 + 511.5));
    uint stretch = l.anisotropy > 0.002 ? uint(l.roughness * 4095.0 + 0.5) << 20 | tangent.y << 10 | tangent.x : 0u;
    return uvec4(l.sheen == vec3(0.0) ? 0u : packUnorm4x8(vec4(sqrt(l.sheen), l.sheen_roughness)), stretch,
                 packSnorm4x8(vec4(l.film, 0.0)) | packUnorm4x8(vec4(0.0, 0.0, 0.0, l.anisotropy)), packUnorm2x16(vec2(l.back_share, 0.0)));
}

Lobes unpack_lobes(uvec4 p)
{
#ifdef LOBES
    vec4 sheen = unpackUnorm4x8(p.x);
    return Lobes(sheen.rgb * sheen.rgb, sheen.a, octahedral_decode(vec2(ivec2(p.y, p.y >> 10) & 1023) / 511.0 - 1.0), unpackUnorm4x8(p.z).w,
                 float(int(p.y >> 20)) / 4095.0, NO_LOBES.azimuth, unpackSnorm4x8(p.z).rgb, unpackUnorm2x16(p.w).x, vec3(0.0));
#else
    return NO_LOBES;
#endif
}

// The side of a surface that diffuse transmission draws its light from.
Surface surface_back(Surface s, vec3 view)
{
    s.material = material_lambert(material_albedo(s.material, dot(s.normal, view)).back);
    s.normal = -s.normal;
    s.smooth_normal = -s.smooth_normal;
    s.face = -s.face;
    s.bulge = 0.0;
    s.flags &= ~SURFACE_TRACED;
    return s;
}

// In pixels, rounded up.
float pack_bulge(Surface s)
{
    return (log2(max(s.bulge / max(s.footprint, TINY), 1e-3)) + 6.03) / 16.0;
}

Packed pack_surface(Surface s)
{
    Material m = s.material;
    uint scale = (floatBitsToUint(max(greatest(s.emission), TINY)) + 0xffffu) & 0xffff0000u;
    float kind = !m.lit ? KIND_UNLIT : m.refracted ? KIND_REFRACTED : m.eta != 0.0 ? KIND_REFRACTOR : KIND_PLAIN;
    vec3 fraction = s.emission / uintBitsToFloat(scale);
    return Packed(uvec4(pack_direction(s.normal), pack_direction(s.face), s.object_id << SURFACE_FLAG_BITS | s.flags,
                        packUnorm2x16(vec2(m.roughness, m.metallic))),
                  uvec4(packUnorm2x16(m.color.rg), packUnorm2x16(vec2(m.color.b, s.alpha)), packUnorm2x16(fraction.rg),
                        packUnorm2x16(vec2(fraction.b, 0.0)) | scale),
                  uvec4(packUnorm4x8(vec4(sqrt(m.f0), m.f90)), packUnorm4x8(vec4(s.occlusion, m.transmission, kind, pack_bulge(s))),
                        pack_direction(s.smooth_normal), packHalf2x16(s.screen_strengths)),
                  pack_lobes(m.lobes));
}

Surface unpack_surface(vec4 position, Packed p)
{
    vec4 color = vec4(unpackUnorm2x16(p.color.x), unpackUnorm2x16(p.color.y));
    vec2 grain = unpackUnorm2x16(p.normal.w);
    vec4 specular = unpackUnorm4x8(p.material.x), rest = unpackUnorm4x8(p.material.y);
    vec3 emission = vec3(unpackUnorm2x16(p.color.z), unpackUnorm2x16(p.color.w).x) * uintBitsToFloat(p.color.w & 0xffff0000u);
    Material material = Material(color.rgb, grain.x, grain.y, specular.rgb * specular.rgb, specular.a, rest.y, rest.z > 0.0, 0.0, false,
                                 unpack_lobes(p.lobes));
#ifdef REFRACTION
    material.eta = material.lit && rest.z < 0.5 * (KIND_REFRACTOR + KIND_PLAIN) ? THIN_WALL : 0.0;
    material.refracted = material.lit && rest.z < 0.5 * (KIND_REFRACTED + KIND_REFRACTOR);
#endif
    return Surface(position.xyz, position.w, rest.w > 0.0 ? position.w * exp2(rest.w * 16.0 - 6.0) : 0.0, unpack_direction(p.normal.x), unpack_direction(p.material.z),
                   unpack_direction(p.normal.y), material, color.a, rest.x, emission, p.normal.z >> SURFACE_FLAG_BITS,
                   p.normal.z & ((1u << SURFACE_FLAG_BITS) - 1u), unpackHalf2x16(p.material.w));
}

// The G-buffer that the pass works on.
uniform sampler2D gbuffer_position;
uniform usampler2D gbuffer_normal, gbuffer_color, gbuffer_material, gbuffer_lobes;

// The point that it is seen from, or with w = 0 the direction toward an orthographic camera.
uniform vec4 eye;
uniform bool baking; // it is of probes, so nothing dynamic may count

vec3 toward_eye(vec3 position)
{
    return unit(eye.xyz - position * eye.w);
}

uvec4 lobes_at(usampler2D lobes, ivec2 pixel)
{
#ifdef LOBES
    return texelFetch(lobes, pixel, 0);
#else
    return uvec4(0u);
#endif
}

// Without its material and its bulge, and so with three samplers fewer.
Surface surface_shape_at(ivec2 pixel)
{
    return unpack_surface(texelFetch(gbuffer_position, pixel, 0), Packed(texelFetch(gbuffer_normal, pixel, 0), uvec4(0u), uvec4(0u), uvec4(0u)));
}

Surface surface_at(ivec2 pixel)
{
    Surface s = unpack_surface(texelFetch(gbuffer_position, pixel, 0),
                               Packed(texelFetch(gbuffer_normal, pixel, 0), texelFetch(gbuffer_color, pixel, 0),
                                      texelFetch(gbuffer_material, pixel, 0), lobes_at(gbuffer_lobes, pixel)));
#ifdef LOBES
    lobes_face(s.material.lobes, s.normal, toward_eye(s.position));
#endif
    return s;
}
