// Finds a path's next vertex among the scene's triangles. TRANSLUCENT is for surfaces that may let a path through, and
// COATS for clearcoats.

#include "gpu_scene/bvh.glsl"
#include "lib/path.glsl"

// More than rounding can move a point off its triangle. `reach` bounds the coordinates of the point and of its ray.
float surface_gap(Triangle t, float reach)
{
    vec3 edges = abs(t.edge_1) + abs(t.edge_2), centre = vec4(0.0, 0.0, 0.0, 1.0) * instance_transform(t.instance);
    return dot(abs(t.face), 8e-6 * abs(t.corner - centre) + 1e-6 * (abs(centre) + edges)) + 2e-7 * reach;
}

// A clearcoat is a sheet of clear glass over the rest, and a path meets one of the two. Returns how much of the chosen
// layer is there and how much is not, over the chance of choosing it.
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
#endif
    return presence;
}

struct Met {
    Vertex vertex; // but for its `bsdf`
    Triangle triangle;
    vec2 presence;
};

// The ray sees the instances that have the flags of `masks.x` and none of `masks.y`. Its cone filters the maps.
Met path_intersect(Path p, uvec2 masks, int layer, float random)
{
    Intersection hit = bvh_closest_hit(p.ray.origin, p.ray.direction, greatest(p.throughput) > 0.0 ? HUGE : 0.0, masks.x, masks.y);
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
#ifdef TRANSLUCENT
    if (material_fetch(t.instance.material).one_sided != 0u && !path_is(p, SCATTERED) && dot(t.face, p.ray.direction) * t.handedness > 0.0)
        s.alpha = 0.0;
#else
    s.alpha = 1.0;
#endif
    met.presence = layer_choose(p, t, hit.weights, random, s);
    met.vertex.surface = s;
    return met;
}
