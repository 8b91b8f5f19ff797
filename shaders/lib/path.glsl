// A path, and how it leaves a vertex. The tiers and the path tracer differ only in how they find a vertex and light it.

#include "lib/gbuffer.glsl"

struct Ray {
    vec3 origin, direction;
    float pdf;         // per steradian; HUGE if no light sample could match it
    float solid_angle; // that it stands for
    float roughness;   // the greatest on its path
    float footprint;   // the width of its cone at the origin
};

const uint SCATTERED = 1u; // it is no longer the camera's ray
const uint GLOSSY = 2u;    // it last left by the GGX lobe
const uint BLURRED = 4u;   // it has left something that is no mirror
const uint DIFFUSED = 8u;  // it has left by a diffuse lobe
const uint THROUGH = 16u;  // it is the camera's ray, and has been scattered only within glass
const uint ONLY_RED = 32u, ONLY_GREEN = 64u, ONLY_BLUE = 128u; // dispersion has split it
const uint ABSORBED = 256u; // its throughput already has the absorption up to its next hit
const uint VEILED = 512u;   // that hit lets light through, so the screen does not show it
const uint ESCAPES = 1024u; // it has none

struct Path {
    Ray ray;
    vec3 throughput;
    float travelled; // from where it last scattered to the ray's origin
    uint traits;
    uint media; // gpu_scene/media.glsl
};

struct Vertex {
    Surface surface;
    Bsdf bsdf;
    float distance; // along the ray; HUGE if that met nothing
    float gap;      // rays start so far clear of the surface
    uint media_beyond; // of a path that crosses it
};

bool path_is(Path p, uint trait)
{
    return (p.traits & trait) != 0u;
}

Path path_along(Ray ray, uint traits)
{
    return Path(ray, vec3(1.0), 0.0, traits, 0u);
}

vec3 vertex_origin(Vertex v)
{
    return v.surface.position + v.surface.face * v.gap;
}

// For a surface that a G-buffer holds. A probe's texels are wide, and a like gap would reach into what stands there.
Vertex vertex_stored(Surface s, Bsdf b)
{
    return Vertex(s, b, 0.0, (baking ? 0.0005 : 0.02) * s.footprint + 1e-6 * greatest(abs(s.position)), 0u);
}

// Sends a path on by a sample of a vertex. A direction about a smooth normal can end on the wrong side of the triangle: it
// grazes it instead, so that no light is lost. The new ray's cone is that of one among `pooled` rays.
void path_turn(inout Path p, Vertex v, BsdfSample b, float pooled)
{
    bool glossy = b.lobe != LOBE_DIFFUSE, crosses = b.lobe == LOBE_TRANSMITTED || b.lobe == LOBE_REFRACTED;
    p.throughput *= v.distance < HUGE ? b.weight : vec3(0.0);
    p.media = crosses ? v.media_beyond : p.media;
    vec3 face = crosses ? -v.surface.face : v.surface.face, origin = v.surface.position + face * v.gap;
    if (b.lobe == LOBE_TRANSMITTED) {
        p.ray.origin = origin;
        p.travelled += v.distance;
    } else {
        float below = max(1e-3 - dot(b.direction, face), 0.0), cone = !glossy ? 2.0 * PI : b.pdf < HUGE ? 1.0 / b.pdf : square(v.bsdf.alpha);
        bool through = b.lobe >= LOBE_REFRACTED && (path_is(p, THROUGH) || !path_is(p, SCATTERED));
        p.ray = Ray(origin, normalize(b.direction + face * below), below > 0.0 && pooled == HUGE ? HUGE : b.pdf,
                    max(p.ray.solid_angle, min(cone / pooled, 0.5)), glossy ? max(p.ray.roughness, v.surface.material.roughness) : 1.0,
                    v.surface.footprint);
        p.travelled = 0.0;
        p.traits = p.traits & ~(GLOSSY | THROUGH) | SCATTERED | (glossy ? GLOSSY : DIFFUSED) | (through ? THROUGH : 0u) |
                   (glossy && v.bsdf.alpha < SHARPEST_HIGHLIGHT ? 0u : BLURRED);
    }
}

BsdfSample path_scatter(inout Path p, Vertex v, vec2 random, float pooled)
{
    BsdfSample b = bsdf_sample(v.bsdf, random);
    path_turn(p, v, b, pooled);
    return b;
}

// The same for the tiers. Each lobe weighs its albedo whatever the direction, which leaves uniform light without noise. No
// light sample shares what the new ray finds, but one that passes straight through glass stands for the bent way too.
BsdfSample path_leave(inout Path p, Vertex v, vec2 random, float pooled)
{
    v.bsdf.sheen = vec3(0.0);
    float pdf = p.ray.pdf;
    BsdfSample b = bsdf_sample(v.bsdf, random);
    // A lobe that is stretched wide has many samples masked or below the horizon, and must weigh each as it is.
    b.weight = b.lobe == LOBE_SPECULAR && v.bsdf.stretch < 0.3 ? v.bsdf.specular / max(v.bsdf.chances.y, TINY) : b.weight;
    path_turn(p, v, b, pooled);
    p.ray.pdf = b.lobe == LOBE_TRANSMITTED || b.lobe == LOBE_REFRACTED ? pdf : HUGE;
    return b;
}

// By the refracting lobe alone, whose albedo weights the light later.
void path_refract(inout Path p, Vertex v, vec2 random, float pooled)
{
    v.bsdf = bsdf_specular_only(v.surface.normal, -p.ray.direction, v.surface.material.roughness, 0.0);
    v.bsdf.eta = v.surface.material.eta;
    v.bsdf.refracted = vec3(1.0);
    v.bsdf.chances = vec3(0.0, 0.0, 1.0);
    path_turn(p, v, bsdf_sample_refracted(v.bsdf, random), pooled);
}

// A backdrop stands behind the scene, so a ray that leaves glass shows it only as far as it still heads that way.
float backdrop_share(Path p, vec3 heading)
{
    return path_is(p, THROUGH) ? smoothstep(0.5, 0.9, dot(p.ray.direction, heading)) : 0.0;
}

// As one pass hands a path to the next.
uvec4[2] path_pack(Path p)
{
    return uvec4[2](uvec4(floatBitsToUint(p.ray.origin), p.media),
                    uvec4(pack_direction(p.ray.direction), packHalf2x16(p.throughput.rg), packHalf2x16(vec2(p.throughput.b, p.ray.roughness)),
                          packHalf2x16(vec2(sqrt(p.ray.solid_angle), 0.0)) | p.traits << 16));
}

Path path_unpack(uvec4 origin, uvec4 course, float footprint)
{
    vec4 halves = vec4(unpackHalf2x16(course.y), unpackHalf2x16(course.z));
    return Path(Ray(uintBitsToFloat(origin.xyz), unpack_direction(course.x), HUGE, square(unpackHalf2x16(course.w).x), halves.w, footprint),
                halves.rgb, 0.0, course.w >> 16, origin.w);
}
