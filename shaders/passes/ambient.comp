#version 450
// variants: PICTURE SHEER SCREENS
// Carries gathered diffuse light from its sparse points to every texel of a G-buffer. With PICTURE, it also adds the
// frame, all but its reflection rays, to the picture's sums.

#include "lib/gathered.glsl"
#include "lib/blocks.glsl"
#include "lib/rays.glsl"
#include "lib/screens.glsl"

layout(rgba32f) uniform readonly image2D point_position;
layout(rgba32ui) uniform readonly uimage2D point_shape;
uniform sampler2D mean_sky, mean_bounce, mean_tally;
uniform ivec2 point_size;
uniform vec2 jitter;
uniform writeonly image2D out_ambient;

#ifdef PICTURE
uniform sampler2D direct, arriving;
uniform float frames;
uniform float screen_roughness; // the most at which the screen answers reflections
layout(rgba32f) uniform image2D sum_color;   // light but for reflections; coverage
layout(rgba32f) uniform image2D sum_ambient; // the reflection that ambient light answers; its share from the screen
layout(rgba32f) uniform image2D sum_albedo;  // the weight of reflection rays; the ambient light's share from probes
layout(rgba32f) uniform image2D sum_guide;   // normal and roughness, by that weight
layout(rgba32f) uniform image2D sum_cover;   // with SHEER: how much it hides of what is behind; the share of world-space rays
#endif

// The four points around the texel come first, then the ring around them for a texel that none of those resembles.
// Each offset takes two bits of a constant.
ivec2 neighbour(int i)
{
    return ivec2(uvec2(0xe4cce499u, 0xffa500a5u) >> uint(2 * i) & 3u) - 1;
}

void main()
{
    ivec2 pixel;
    if (!grid_pixel(pixel))
        return;
    Surface s = surface_at(pixel);
    vec2 at = (vec2(pixel) + 0.5 + jitter) * vec2(point_size) / vec2(size) - 0.5;
    ivec2 first = ivec2(floor(at));
    ivec4 around = points_around((vec2(pixel) + 0.5) * vec2(point_size) / vec2(size));
    vec4 sky = vec4(0.0), position = vec4(s.position, 2.0 * s.footprint);
    vec3 bounce = vec3(0.0), screens = vec3(0.0);
    vec3 share = vec3(0.0);
    float total = 0.0;
    for (int i = s.footprint > 0.0 ? 0 : 16; i < 16 && (i != 4 || total < 0.05); i++) {
        ivec2 wanted = first + neighbour(i), point = clamp(wanted, around.xy, around.zw);
        vec4 other = imageLoad(point_position, point);
        vec2 tent = max(1.0 - abs(vec2(wanted) - at), 0.02);
        float likeness = surface_likeness(position, s.smooth_normal, other, unpack_direction(imageLoad(point_shape, point).x));
        float weight = other.w > 0.0 ? tent.x * tent.y * (likeness + 1e-9) : 0.0;
        sky += weight * texelFetch(mean_sky, point, 0);
        vec4 bounced = texelFetch(mean_bounce, point, 0);
        bounce += weight * bounced.rgb;
        share += weight * vec3(texelFetch(mean_tally, point, 0).xy, bounced.w);
        total += weight;
#ifdef SCREENS
        screens += weight * texelFetch(mean_screens, point, 0).rgb;
#endif
    }
    // A speck with no surface near it stands in the open.
    sky = total > 0.0 ? sky / total : vec4(sky_ambient(s.normal), luminance(sky_ambient(s.normal)));
    vec3 ambient = s.footprint > 0.0 ? gathered_ambient(sky, bounce / max(total, TINY), s.normal) : vec3(0.0);
    screens /= max(total, TINY);
    imageStore(out_ambient, pixel, vec4(ambient + screens * screen_strength(s), 0.0));

#ifdef PICTURE
    if (s.footprint == 0.0)
        return;
    Split split = split_albedo(s, toward_eye(s.position));
    share /= max(total, TINY);
    if ((s.flags & RECEIVES_SSR) == 0u || s.material.roughness > screen_roughness)
        share = vec3(0.0, share.x < 1.0 ? share.yz / (1.0 - share.x) : vec2(0.0));
    share *= (1.0 - traced_share(s.material)) * s.alpha;
    vec4 lit = texelFetch(direct, pixel, 0);
    ambient *= s.occlusion;
    screens *= s.occlusion;
    vec3 color = s.emission + lit.rgb + split.diffuse * (ambient + screens * s.screen_strengths.y);
#ifdef SCREENS
    color += screen_glow(s, frames);
#endif
#ifdef SHEER
    vec3 cover = 1.0 - split.through;
    // A catcher hides as much of the background as other objects take of its light.
    if ((s.flags & CATCHER) != 0u) {
        float open = luminance(sky_ambient(s.normal)) * s.occlusion - lit.w / PI;
        float left = luminance(ambient + texelFetch(arriving, pixel, 0).rgb / PI);
        cover = vec3(open > 0.0 ? saturate(0.999 - left / open) : 0.0);
        color = split.ambient = vec3(0.0);
    }
    imageStore(sum_cover, pixel, imageLoad(sum_cover, pixel) + vec4(cover * s.alpha, share.z));
#endif
    imageStore(sum_color, pixel, imageLoad(sum_color, pixel) + vec4(color, 1.0) * s.alpha);
    imageStore(sum_ambient, pixel, imageLoad(sum_ambient, pixel) + vec4(split.ambient * (ambient + screens * s.screen_strengths.x) * s.alpha, share.x + share.z));
    imageStore(sum_albedo, pixel, imageLoad(sum_albedo, pixel) + vec4(split.traced * s.alpha, share.y));
    imageStore(sum_guide, pixel,
               imageLoad(sum_guide, pixel) + vec4(s.normal, s.material.roughness) * luminance(split.traced) * s.alpha);
#endif
}
