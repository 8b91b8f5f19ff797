#version 450
// variants: EMITTER_UV TREE_NEEDS=7
// Adds a few shadow rays toward the screens to each point's mean of their light. With EMITTER_UV, it instead adds the
// light of the screens that use that model to the finished mean.

#define DIFFUSE
#include "lib/trees.glsl"
#include "lib/blocks.glsl"
#include "lib/emitter_uv.glsl"
#include "lib/rays.glsl"
#include "lib/screen_sampling.glsl"

layout(rgba32f) uniform image2D mean_bounce, mean_tally;
uniform uint rays_now;
uniform bool baking;

vec3 ray_light(Surface s, ivec2 pixel, uint index)
{
    uint number = z_order(pixel & 3) * uint(ray_count) + index;
    vec2 random = sobol(number, hash(ray_seed) + 21u);
    vec3 origin = ray_origin(s);
    Shortlist list = shortlist_begin(sobol(number, hash(ray_seed) + 24u).x);
    for (int i = 0; i < screen_count; i++) {
        Screen screen = screen_fetch(i);
        ScreenView view = screen_view(screen, origin);
        ScreenSample point = screen_sample_at(screen, view, screen_draw(screen, view, random));
        bool counts = screen.emitter_samples == 0 && s.footprint > 0.0 && dot(point.direction, s.face) > 0.0;
        vec3 light = screen_picture(screen, point.place, point.area / (4.0 * ray_count)) *
                     (point.solid_angle * max(dot(point.direction, s.normal), 0.0) / PI);
        shortlist_offer(list, point, vec4(light, 0.0), counts ? luminance(light) : 0.0);
    }
    return list.carried.rgb * list.total *
           trees_clearness(origin, list.direction, list.reach, TREE_CASTS_SHADOW, baking ? TREE_DYNAMIC : 0u);
}

void main()
{
    ivec2 pixel;
    if (!grid_pixel(pixel))
        return;
    Surface s = surface_at(pixel);
    vec3 mean = imageLoad(mean_bounce, pixel).rgb;
#ifdef EMITTER_UV
    for (int i = s.footprint > 0.0 ? screen_count - 1 : -1; i >= 0; i--)
        mean += emitter_uv_light(screen_fetch(i), s);
#else
    vec4 tally = imageLoad(mean_tally, pixel);
    for (uint i = ray_index; i < ray_index + rays_now; i++) {
        vec3 light = ray_light(s, pixel, i);
        float brightness = min(luminance(light), 1e12);
        mean += light / ray_count;
        tally.zw += vec2(square(brightness), brightness) / ray_count;
    }
    imageStore(mean_tally, pixel, tally);
#endif
    imageStore(mean_bounce, pixel, vec4(mean, 0.0));
}
