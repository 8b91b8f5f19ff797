// The share of light that reaches the end of a shadow ray. With TINTS it has a colour: each pane tints it just as it tints a path,
// and a volume absorbs it by the length of its way through.

#include "gpu_scene/bvh.glsl"
#include "gpu_scene/media.glsl"

// Beside the RAY flags: paths carry this light through what refracts, so the shadow ray must not.
const uint ENDS_AT_REFRACTORS = 256u;

// More than rounding can move a point off its triangle. `reach` bounds the coordinates of the point and of its ray.
float surface_gap(Triangle t, float reach)
{
    vec3 edges = abs(t.edge_1) + abs(t.edge_2), centre = vec4(0.0, 0.0, 0.0, 1.0) * instance_transform(t.instance);
    return dot(abs(t.face), 8e-6 * abs(t.corner - centre) + 1e-6 * (abs(centre) + edges)) + 2e-7 * reach;
}

vec3 shadow_transmittance(vec3 origin, vec3 direction, float reach, uint wanted, uint unwanted)
{
    bool ends = (wanted & ENDS_AT_REFRACTORS) != 0u;
    wanted &= ~ENDS_AT_REFRACTORS;
#ifdef TINTS
    const int MOST_PANES = 16;
    vec3 transmittance = vec3(1.0);
    for (int pane = 0; pane < MOST_PANES && reach > 0.0; pane++) {
        Intersection hit = bvh_closest_hit(origin, direction, reach, wanted, unwanted);
        Triangle t = triangle_fetch(hit.instance, max(hit.triangle, 0));
        Surface s = triangle_surface(t, hit.weights, -direction, mat2x3(0.0), LAYER_UNMAPPED);
        vec3 through = ends && s.material.eta != 0.0 ? vec3(0.0) : material_albedo(s.material, -dot(s.normal, direction)).through;
#ifdef REFRACTION
        MaterialRow row = material_fetch(t.instance.material);
        through *= row.thickness > 0.0 && !triangle_entered(t, direction) ? medium_transmittance(row, hit.at) : vec3(1.0);
#endif
        transmittance *= hit.at < HUGE ? mix(vec3(1.0), through, s.alpha) : vec3(1.0);
        origin = s.position - s.face * surface_gap(t, greatest(abs(t.edge_1) + abs(t.edge_2)));
        reach = hit.at < HUGE && greatest(transmittance) > 0.0 ? reach - hit.at : 0.0;
    }
    return reach > 0.0 ? vec3(0.0) : transmittance;
#else
    return bvh_transmittance(origin, direction, reach, wanted, unwanted);
#endif
}
