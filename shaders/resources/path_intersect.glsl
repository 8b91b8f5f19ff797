// Finds a path's next vertex among the scene's triangles. TRANSLUCENT is for surfaces that may let a path through, and
// COATS for clearcoats.

#include "gpu_scene/shadow_rays.glsl"

// A clearcoat is a sheet of clear glass over the rest, and diffuse transmission a matte sheet that faces away. A path
// meets one layer. Returns how much of that is there and how much is not, over the chance of choosing it.
vec2 layer_choose(Path p, Triangle t, vec2 weights, float random, inout Surface s)
{
    vec2 presence = vec2(s.alpha, 1.0 - s.alpha);
#ifdef COATS
    Surface coat = triangle_surface(t, weights, -p.ray.direction, mat2x3(0.0), LAYER_CLEARCOAT);
    float amount = coat.alpha * s.alpha, taken = 1.0 - material_albedo(coat.material, -dot(coat.normal, p.ray.direction)).through.x;
    float chance = amount * clamp(taken, path_is(p, SCATTERED) ? 0.05 : 0.25, 0.75);
    if (random < chance) {
        s.normal = coat.normal;
        s.material = coat.material;
        s.material.color = vec3(0.0);
        return vec2(amount / chance, 0.0);
    }
    presence = vec2(presence.x - amount * taken, presence.y) / (1.0 - chance);
    random = (random - chance) / (1.0 - chance);
#endif
#ifdef LOBES
    Albedo albedo = material_albedo(s.material, -dot(s.normal, p.ray.direction));
    float back = greatest(albedo.back), behind = s.alpha * back / (back + greatest(albedo_sum(albedo) + albedo.through) + TINY);
    behind = min(behind, 0.95);
    if (random < behind) {
        s = surface_back(s, -p.ray.direction);
        return vec2(presence.x / behind, 0.0);
    }
    presence /= 1.0 - behind;
#endif
    return presence;
}

bool only_glass(Surface s)
{
    return s.alpha == 0.0 || (s.material.transmission * (1.0 - s.material.metallic) > 0.95 && s.emission == vec3(0.0));
}

struct Met {
    Vertex vertex; // but for its `bsdf`
    Triangle triangle;
    vec2 presence;
};

// The ray's cone filters the maps. The path loses what a volume absorbs on the way. `random` chooses a layer, and a colour;
// from 1 on, it chooses none.
Met path_meet(inout Path p, Intersection hit, int layer, vec2 random)
{
    Met met;
    Triangle t = met.triangle = triangle_fetch(hit.instance, max(hit.triangle, 0));
    float width = p.ray.footprint + min(p.travelled + hit.at, 1e15) * sqrt(p.ray.solid_angle);
    // A ray from outside a solid meets its front, though rounding may name a triangle just beyond the outline.
    float facing = t.instance.outward * dot(t.face, p.ray.direction);
    bool outside = clamp(p.ray.origin, t.instance.low, t.instance.high) != p.ray.origin;
    vec3 view = outside && facing > 0.0 && facing < 0.2 ? reflect(-p.ray.direction, t.face) : -p.ray.direction;
    Surface s = triangle_surface(t, hit.weights, view, mat2x3(axes_about(t.face)) * width, layer);
    met.vertex.distance = hit.at;
    s.position = triangle_settle(t, s.position, p.ray.origin, min(hit.at, 1e15) * p.ray.direction);
    met.vertex.gap = surface_gap(t, min(greatest(abs(s.position)) + hit.at, greatest(abs(t.edge_1) + abs(t.edge_2))));
    s.footprint = max(p.ray.footprint, 100.0 * met.vertex.gap);
    MaterialRow row = material_fetch(t.instance.material);
    bool volume = s.material.eta > 0.0, direct = !path_is(p, SCATTERED);
#ifdef REFRACTION
    direct = direct || path_is(p, THROUGH);
    s.alpha *= float(!path_is(p, THROUGH) || (s.flags & SURFACE_CATCHER) == 0u);
#endif
#ifdef TRANSLUCENT
    if (row.one_sided != 0u && direct && !volume && dot(t.face, p.ray.direction) * t.handedness > 0.0)
        s.alpha = 0.0;
#else
    s.alpha = 1.0;
#endif
    met.vertex.surface = s;
    met.vertex.media_beyond = p.media;
#ifdef REFRACTION
    bool entering = triangle_entered(t, -view);
    uint own = medium_of(t.instance.material), media = volume ? media_before(p, own, entering) : p.media, inner = media & 0xffffu;
    if (inner != 0u && hit.at < HUGE && !path_is(p, ABSORBED))
        p.throughput *= medium_transmittance(material_fetch(int(inner) - 1), hit.at);
    p.traits &= ~ABSORBED;
    if (volume && hit.at < HUGE) {
        if (random.y < 1.0)
            path_disperse(p, row, random.y);
        vertex_bound(met.vertex, p, media, own, entering);
    }
#endif
    met.presence = layer_choose(p, t, hit.weights, random.x, met.vertex.surface);
    return met;
}

// The ray sees the instances that have the flags of `masks.x` and none of `masks.y`.
Met path_intersect(inout Path p, uvec2 masks, int layer, vec2 random)
{
    float reach = greatest(p.throughput) > 0.0 && !path_is(p, ESCAPES) ? HUGE : 0.0;
    return path_meet(p, bvh_closest_hit(p.ray.origin, p.ray.direction, reach, masks.x, masks.y), layer, random);
}
