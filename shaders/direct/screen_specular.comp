#version 450
// variants: IMAGE BVH_NEEDS=7
// What the screens add to each pixel's reflection ray. A ray from the lobe may meet one, and another is aimed at each;
// the two kinds share the light by the balance heuristic (Veach 1997). With IMAGE, the mean for `screen_specular`.

#define COMPACT_RUNS
#include "gpu_scene/bvh.glsl"
#include "lib/tiles.glsl"
#include "resources/rays.glsl"
#include "gpu_scene/screen_sampling.glsl"

layout(rgba32f) uniform image2D out_light;
uniform bool after_emitters; // their aimed rays have filled `out_light`
uniform uint rounds;

void offer(inout Shortlist list, Screen screen, ScreenSample point, float area, float weight)
{
    vec3 light = screen_picture(screen, point.place, area);
#ifdef IMAGE
    // A black part of the picture is reflected all the same.
    shortlist_offer(list, point, vec4(light, 1.0) * weight, weight);
#else
    shortlist_offer(list, point, vec4(light * weight, 0.0), luminance(light) * weight);
#endif
}

// The area of the screen that a ray of the lobe stands for, or an aimed one if that is less.
float blur_area(Surface s, Ray ray, ScreenSample point)
{
    float slant = point.area / max(point.solid_angle, TINY);
    return min(ray.solid_angle * slant, point.area / (8.0 * ray_count)) + square(s.footprint) / ray_count;
}

vec4 round_light(Surface s, Lobe lobe, uint number, bool sends)
{
    uint seed = hash(ray_seed) + 21u;
    Ray ray = ray_reflected(s, toward_eye(s.position), sobol(number, seed));
    vec2 random = sobol(number, seed + 3u);
    Shortlist list = shortlist_begin(sobol(number, seed + 6u).x);
    ScreenHit crossing = screens_intersect(ray.origin, ray.direction);
    for (int i = sends ? screen_count : -1; i >= int(mirror_rays) * screen_count; i--) {
        bool drawn = i == screen_count;
        Screen screen = screen_fetch(drawn ? crossing.screen : i);
        ScreenView view = screen_view(screen, ray.origin);
        ScreenSample point = screen_sample_at(screen, view, drawn ? crossing.place : screen_draw(screen, view, random));
        Ray twin = drawn ? ray : lobe_ray(lobe, s, unit(lobe.view + point.direction * lobe.axes));
        float odds = mirror_rays ? HUGE : twin.density * point.solid_angle;
        bool counts = point.solid_angle > 0.0 && (drawn ? crossing.at < HUGE : dot(point.direction, s.face) > 0.0);
        offer(list, screen, point, blur_area(s, twin, point), counts ? twin.weight * odds / (1.0 + odds) : 0.0);
    }
    vec3 transmittance = bvh_transmittance(ray.origin, list.direction, list.reach, RAY_IN_REFLECTIONS, 0u);
    return list.carried * list.total * vec4(transmittance, luminance(transmittance));
}

void main()
{
    ivec2 pixel;
    if (!grid_pixel(pixel))
        return;
    Surface s = surface_at(pixel);
    Lobe lobe = lobe_of(s, toward_eye(s.position));
#ifdef IMAGE
    bool sends = s.footprint > 0.0;
#else
    bool sends = sends_ray(s);
#endif
    uint first = (z_order(pixel >> ray_half_rate & 63) * uint(ray_count) + ray_index) * rounds;
    vec4 light = vec4(0.0);
    uint number = first;
    do {
        light += round_light(s, lobe, number, sends) * (s.screen_strengths.x / float(rounds));
    } while (++number - first < rounds);

    float weight = max(pixel_ray(s, pixel).weight, 1e-5);
    light /= mirror_rays ? weight : dot(brdf_split(lobe.view.z, s.material.roughness), vec2(lobe.f0, 1.0));
#ifdef IMAGE
    imageStore(out_light, pixel, imageLoad(out_light, pixel) + light / ray_count);
#else
    imageStore(out_light, pixel, after_emitters ? imageLoad(out_light, pixel) + light * weight : light * weight);
#endif
}
