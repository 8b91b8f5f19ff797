#version 450
// variants: LOOKUPS
// Finishes each pixel's reflection ray through the hierarchy, and adds it to the pixel's sums.

#include "lib/blocks.glsl"
#include "lib/hierarchy.glsl"

uniform vec2 pixels_per_ray;
uniform float frame_share; // of one ray

layout(rgba32f) uniform image2D sum_light;   // weighted light, weight
layout(rgba32f) uniform image2D sum_moments; // weighted squared luminance and nearness; shares of screen and probes

const int MAX_BOUNCES = 3;

// At a reduced resolution a pixel borrows the screen's answer to a neighbour, if that lies on the same surface.
ScreenAnswer borrow_screen_answer(Surface s, inout ivec2 pixel)
{
    ivec2 texel = ivec2((vec2(pixel) + 0.5) / pixels_per_ray), lender = ivec2((vec2(texel) + 0.5) * pixels_per_ray);
    uvec4 shape = texelFetch(surface_shape, lender, 0);
    ScreenAnswer answer = screen_answer(texel);
    if (shape.z >> FLAG_BITS == s.object_id && dot(unpack_direction(shape.x), s.normal) > 0.9)
        pixel = lender;
    else
        answer = NO_SCREEN_ANSWER;
    return answer;
}

vec3 sky_for(Ray ray)
{
    return mix(sky_blurred(ray.direction, ray.solid_angle), sky_sharp(ray.direction), sky_sharpness(ray.roughness));
}

Ray ray_onward(Ray ray, Answer answer, vec2 random)
{
    Surface s;
    // A stored hit is only good to a texel or so; stopping short keeps the ray on this side of a corner.
    s.position = ray.origin + 0.99 * min(answer.at, 1e15) * ray.direction;
    s.footprint = ray.footprint + 0.01 * min(answer.at, 1e15);
    s.normal = s.face = answer.hit.normal;
    s.material = Material(vec3(1.0), answer.hit.roughness, 1.0);
    Ray next = ray_reflected(s, -ray.direction, random);
    next.origin += s.normal * 0.1 * s.footprint;
    next.weight = 1.0;
    next.roughness = max(next.roughness, ray.roughness);
    next.solid_angle = max(next.solid_angle, ray.solid_angle);
    return next;
}

void main()
{
    ivec2 pixel;
    if (!grid_pixel(pixel))
        return;
    Surface s = surface_at(pixel);
    ivec2 sender = pixel;
    ScreenAnswer screen = borrow_screen_answer(s, sender);
    Ray ray = pixel_ray(s, sender);
    float traced = (s.flags & TRACED) != 0u ? traced_share(s.material) : 0.0;
    // A ray drawn below the horizon grazes it instead, and counts only for a pixel that has no other.
    float weight = max(ray.weight, 1e-5) * luminance(split_albedo(s, toward_eye(s.position)).traced) * s.alpha, nearness = 0.0;
    ray.weight = traced;

    vec3 light = vec3(0.0), throughput = vec3(1.0), point = s.position;
    vec2 share = vec2(0.0), random = pixel_random(pixel, 64, 1u);
    for (int bounce = 1; bounce <= MAX_BOUNCES; bounce++) {
        Answer answer = hierarchy_answer(ray, point, screen, 0.3 + 0.7 * random.y, bounce < MAX_BOUNCES);
        light += throughput * (answer.hit.light + answer.sky * sky_for(ray));
        throughput *= answer.hit.onward;
        if (bounce == 1) {
            share = answer.share;
            nearness = s.footprint / max(answer.at, s.footprint + TINY);
        }
        if (greatest(throughput) * traced <= 0.0)
            break;
        ray = ray_onward(ray, answer, random);
        random = fract(random.yx * 7.0);
        point = ray.origin;
        screen = NO_SCREEN_ANSWER;
    }

    if (traced > 0.0) {
        vec2 moments = vec2(square(min(luminance(light), 1e12)), nearness) * weight;
        imageStore(sum_light, pixel, imageLoad(sum_light, pixel) + vec4(light, 1.0) * weight);
        imageStore(sum_moments, pixel,
                   imageLoad(sum_moments, pixel) + vec4(moments, share * traced * s.alpha * frame_share));
    }
}
