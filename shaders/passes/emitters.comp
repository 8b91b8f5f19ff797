#version 450
// variants: DIFFUSE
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
    Surface s = surface_at(pixel);
    Ray ray = pixel_ray(s, pixel);
    Answer answer = hierarchy_answer(ray, s.position, screen_answer(pixel), 1.0, false);
    imageStore(out_light, pixel, vec4(ray.weight > 0.0 ? ray.carried * (answer.sky + answer.hit.light.r) : vec3(0.0), 0.0));
}
