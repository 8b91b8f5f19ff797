#version 450
// variants: DIFFUSE MAPS BVH_NEEDS=7
// Aims a ray at a glowing surface from each texel: what it carries arrives unless something is in the way.

#define AIMED
#define COMPACT_RUNS
#include "lib/tiles.glsl"
#include "resources/rays.glsl"
#include "gpu_scene/bvh.glsl"

uniform bool baking;
uniform writeonly image2D out_light;

void main()
{
    ivec2 pixel;
    if (!grid_pixel(pixel))
        return;
    Ray ray = pixel_ray(surface_at(pixel), pixel);
    vec3 transmittance = bvh_transmittance(ray.origin, ray.direction, ray.weight > 0.0 ? ray.reach : 0.0, RAY_IN_REFLECTIONS,
                                     baking ? RAY_DYNAMIC : 0u);
    imageStore(out_light, pixel, vec4(ray.weight > 0.0 ? ray.carried * transmittance : vec3(0.0), 0.0));
}
