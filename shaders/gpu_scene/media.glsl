// The volumes of KHR_materials_volume that a path is inside. It knows the two that it entered last, as 16 bits each: the index of
// the material plus one, the innermost low. Where volumes overlap, the one entered last fills the space.

#include "gpu_scene/materials.glsl"
#include "lib/path.glsl"

uint medium_of(int material)
{
    return uint(material + 1) & 0xffffu;
}

bool triangle_entered(Triangle t, vec3 direction)
{
    return dot(t.face, direction) * (t.instance.outward != 0.0 ? t.instance.outward : t.handedness) < 0.0;
}

// Beer and Lambert.
vec3 medium_transmittance(MaterialRow row, float length)
{
    return exp2(log2(max(row.attenuation_color, 1e-20)) * min(length / row.attenuation_distance, 1e6));
}

// Of the colour that the path carries, as KHR_materials_dispersion spreads it.
float medium_ior(Path p, uint medium)
{
    MaterialRow row = material_fetch(max(int(medium) - 1, 0));
    float side = path_is(p, ONLY_RED) ? -1.0 : path_is(p, ONLY_BLUE) ? 1.0 : 0.0, ior = row.ior > 0.0 ? row.ior : 1e3;
    return medium == 0u ? 1.0 : max(ior + side * 0.025 * (ior - 1.0) * row.dispersion, 1.0);
}

// From the first surface that disperses it, a path carries one colour.
void path_disperse(inout Path p, MaterialRow row, float random)
{
    bool splits = row.dispersion > 0.0 && row.thickness > 0.0 && !path_is(p, ONLY_RED | ONLY_GREEN | ONLY_BLUE);
    int channel = min(int(3.0 * random), 2);
    p.throughput *= splits ? 3.0 * vec3(equal(ivec3(channel), ivec3(0, 1, 2))) : vec3(1.0);
    p.traits |= splits ? ONLY_RED << channel : 0u;
}

// A path may start inside a volume, and learn of it only as it leaves.
uint media_before(Path p, uint own, bool entering)
{
    return entering || (p.media & 0xffffu) == own || p.media >> 16 == own ? p.media : p.media << 16 | own;
}

// Makes a vertex the boundary of a volume, to a path that is in `media`.
void vertex_bound(inout Vertex v, Path p, uint media, uint own, bool entering)
{
    uint inner = media & 0xffffu;
    v.media_beyond = entering ? media << 16 | own : inner == own ? media >> 16 : inner;
    float eta = medium_ior(p, v.media_beyond & 0xffffu) / medium_ior(p, inner), ior = medium_ior(p, own);
    // From the denser side, the refraction lobe does all the reflecting.
    float kept = eta > 1.0 ? saturate(20.0 * (eta - 1.0)) : 0.0;
    v.surface.material.f0 = min(v.surface.material.f0 * (kept * square((eta - 1.0) * (ior + 1.0) / ((eta + 1.0) * max(ior - 1.0, 1e-3)))), 1.0);
    v.surface.material.f90 *= kept;
    v.surface.material.eta = eta;
}
