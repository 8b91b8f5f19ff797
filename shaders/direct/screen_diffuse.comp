#version 450
// variants: EMITTER_UV BVH_NEEDS=7
// Adds a few shadow rays toward the screens to each point's mean of their light. With EMITTER_UV, it instead adds the
// light of the screens that use that model to the finished mean.

#define DIFFUSE
#define COMPACT_RUNS
#include "gpu_scene/bvh.glsl"
#include "lib/tiles.glsl"
#include "resources/direct_light.glsl"
#include "resources/emitter_uv.glsl"
#include "resources/rays.glsl"
#include "gpu_scene/screen_sampling.glsl"

layout(rgba32f) uniform image2D mean_bounce, mean_moments;
uniform uint rays_now;
uniform bool baking;

// How much brighter light from there is to the wide lobe of a rough surface than uniform light would be.
float sheen(Surface s, vec3 direction)
{
    vec3 view = toward_eye(s.position);
    float roughness = max(s.material.roughness, faint_roughness);
    vec2 fresnel = vec2(luminance(material_f0(s.material)), material_f90(s.material));
    return luminance(highlight(s, view, direction, square(roughness))) / max(dot(brdf_split(dot(s.normal, view), roughness), fresnel), TINY);
}

// With its luminance for that lobe in w.
vec4 ray_light(Surface s, ivec2 pixel, uint index)
{
    uint number = z_order(pixel & 3) * uint(ray_count) + index;
    vec2 random = sobol(number, hash(ray_seed) + 21u);
    vec3 origin = ray_origin(s);
    Shortlist list = shortlist_begin(sobol(number, hash(ray_seed) + 24u).x);
    for (int i = 0; i < screen_count; i++) {
        Screen screen = screen_fetch(i);
        ScreenView view = screen_view(screen, origin);
        ScreenSample point = screen_sample_at(screen, view, screen_draw(screen, view, random));
        bool counts = screen.row.emitter_samples == 0 && s.footprint > 0.0 && dot(point.direction, s.face) > 0.0;
        vec3 light = screen_picture(screen, point.place, point.area / (4.0 * ray_count)) *
                     (point.solid_angle * max(dot(point.direction, s.normal), 0.0) / PI);
        shortlist_offer(list, point, vec4(light, 0.0), counts ? luminance(light) : 0.0);
    }
    vec3 light = list.carried.rgb * list.total *
                 bvh_transmittance(origin, list.direction, list.reach, RAY_CASTS_SHADOW, baking ? RAY_DYNAMIC : 0u);
    return vec4(light, luminance(light) * sheen(s, list.direction));
}

void main()
{
    ivec2 pixel;
    if (!grid_pixel(pixel))
        return;
    Surface s = surface_at(pixel);
    vec4 mean = imageLoad(mean_bounce, pixel);
#ifdef EMITTER_UV
    for (int i = s.footprint > 0.0 ? screen_count - 1 : -1; i >= 0; i--) {
        vec3 light = emitter_uv_light(screen_fetch(i), s);
        mean += vec4(light, luminance(light));
    }
#else
    vec4 moments = imageLoad(mean_moments, pixel);
    for (uint i = ray_index; i < ray_index + rays_now; i++) {
        vec4 light = ray_light(s, pixel, i);
        float brightness = min(luminance(light.rgb), 1e12);
        mean += light / ray_count;
        moments.zw += vec2(square(brightness), brightness) / ray_count;
    }
    imageStore(mean_moments, pixel, moments);
#endif
    imageStore(mean_bounce, pixel, mean);
}
