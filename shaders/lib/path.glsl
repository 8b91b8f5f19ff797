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

struct Path {
    Ray ray;
    vec3 throughput;
    float travelled; // from where it last scattered to the ray's origin
    uint traits;
};

struct Vertex {
    Surface surface;
    Bsdf bsdf;
    float distance; // along the ray; HUGE if that met nothing
    float gap;      // rays start so far clear of the surface
};

bool path_is(Path p, uint trait)
{
    return (p.traits & trait) != 0u;
}

Path path_along(Ray ray, uint traits)
{
    return Path(ray, vec3(1.0), 0.0, traits);
}

vec3 vertex_origin(Vertex v)
{
    return v.surface.position + v.surface.face * v.gap;
}

// For a surface that a G-buffer holds. A probe's texels are wide, and a like gap would reach into what stands there.
Vertex vertex_stored(Surface s, Bsdf b)
{
    return Vertex(s, b, 0.0, (baking ? 0.0005 : 0.02) * s.footprint + 1e-6 * greatest(abs(s.position)));
}

// Sends a path on from a vertex. A direction about a smooth normal can enter the triangle: it grazes it instead, so that
// no light is lost. The new ray's cone is that of one among `pooled` rays.
BsdfSample path_scatter(inout Path p, Vertex v, vec2 random, float pooled)
{
    BsdfSample b = bsdf_sample(v.bsdf, random);
    bool glossy = b.lobe == LOBE_SPECULAR;
    p.throughput *= v.distance < HUGE ? b.weight : vec3(0.0);
    if (b.lobe == LOBE_TRANSMITTED) {
        p.ray.origin = v.surface.position - v.surface.face * v.gap;
        p.travelled += v.distance;
    } else {
        float below = max(1e-3 - dot(b.direction, v.surface.face), 0.0), cone = glossy ? 1.0 / b.pdf : 2.0 * PI;
        p.ray = Ray(vertex_origin(v), normalize(b.direction + v.surface.face * below), below > 0.0 && pooled == HUGE ? HUGE : b.pdf,
                    max(p.ray.solid_angle, min(cone / pooled, 0.5)), glossy ? max(p.ray.roughness, v.surface.material.roughness) : 1.0,
                    v.surface.footprint);
        p.travelled = 0.0;
        p.traits = p.traits & ~GLOSSY | SCATTERED | (glossy ? GLOSSY : DIFFUSED) | (glossy && v.bsdf.alpha < SHARPEST_HIGHLIGHT ? 0u : BLURRED);
    }
    return b;
}
