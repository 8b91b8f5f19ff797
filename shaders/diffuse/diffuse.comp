#version 450
// variants: LOOKUPS SCREENS DYNAMIC
// Finishes each point's diffuse ray through the hierarchy, and adds it to the point's means.

#extension GL_ARB_shader_group_vote : require
#define DIFFUSE
#define COMPACT_RUNS
#include "resources/irradiance.glsl"
#include "lib/tiles.glsl"
#include "resources/hierarchy_path.glsl"

layout(rgba32f) uniform image2D mean_sky, mean_bounce, mean_moments;
layout(rgba32f) uniform image2D ambient; // the estimate so far, which lights the surfaces that the next rays hit, and their mean echo

const int MOST_HITS = 2;

void main()
{
    ivec2 pixel;
    if (!grid_pixel(pixel))
        return;
    Surface s = surface_at(pixel);
    vec4 sky_before = imageLoad(mean_sky, pixel), bounce_before = imageLoad(mean_bounce, pixel);
    sender_ambient = ray_index > 0u ? sky_before.rgb + bounce_before.rgb : vec3(0.0);
    Followed path = path_follow(pixel_path(s, pixel), s.position, ray_result(pixel), ray_random(pixel, ray_index, 1u), MOST_HITS);

    Gathered ray = NOTHING_GATHERED;
    gathered_add(ray, ray_index, path.light + sampled_light_at(pixel), path.skylight, path.sky, path.share.xy, 1.0 / (path.nearness + TINY), 0.0);
    // A light sample serves two rays in turn, so its noise shows only from one pair to the next.
    ray.moments.y += min(luminance(sampled_light_at(pixel)), 1e12) * 2.0 * (float(ray_index & 1u) - float(ray_index >> 1 & 1u));
    vec4 sky = ray.sky, bounce = ray.bounce, moments = ray.moments;
    float share = 1.0 / float(ray_index + 1u), echo = ray_index > 0u ? mix(imageLoad(ambient, pixel).w, sender_echo, share) : sender_echo;
    vec3 surprise = sky.rgb + bounce.rgb - sender_ambient;
    if (ray_index > 0u) {
        sky = mix(sky_before, sky, share);
        bounce = mix(bounce_before, bounce, share);
        moments = mix(imageLoad(mean_moments, pixel), moments, share);
    }
    // Some rays only echo the estimate so far, which began at 0. This solves for the light that agrees with its own echo.
    bounce.rgb = max(bounce.rgb + surprise * (share / (1.0 - min(echo, 0.9)) - share), 0.0);
    bool shown = s.footprint > 0.0;
    imageStore(mean_sky, pixel, shown ? sky : vec4(0.0));
    imageStore(mean_bounce, pixel, shown ? bounce : vec4(0.0));
    imageStore(mean_moments, pixel, shown ? moments : vec4(0.0));
    // The ratio that gathered_ambient() takes is biased while the rays are few.
#ifdef SCREENS
    bounce.rgb += texelFetch(mean_screens, pixel, 0).rgb * screen_strength(s);
#endif
    imageStore(ambient, pixel, shown ? vec4(sky.rgb + bounce.rgb, echo) : vec4(0.0));
}
