#version 450
// variants: DIFFUSE MAPS
// Finishes the rays that are aimed at glowing surfaces: what they carry arrives unless something is in the way.

#define AIMED
#include "lib/blocks.glsl"
#include "lib/hierarchy.glsl"

uniform writeonly image2D out_light;

void main()
{
    ivec2 pixel;
    if (!grid_pixel(pixel))
        return;
    find_own_probe(pixel);
    Surface s = surface_at(pixel);
    Ray ray = pixel_ray(s, pixel);
    Answer answer = hierarchy_answer(ray, s.position, screen_answer(pixel), 0.3 + 0.7 * ray_random(pixel, 1u).x, false);
    imageStore(out_light, pixel, vec4(ray.weight > 0.0 ? ray.carried * (answer.sky + answer.hit.light.r) : vec3(0.0), 0.0));
}
