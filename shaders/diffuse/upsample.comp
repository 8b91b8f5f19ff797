#version 450
// variants: PICTURE TRANSLUCENT SCREENS
// Carries gathered diffuse light from its sparse points to every texel of a G-buffer. With PICTURE, it also adds the
// frame, all but its reflection rays, to the picture's sums.

#extension GL_ARB_shader_group_vote : require
#include "resources/irradiance.glsl"
#include "resources/tile_states.glsl"
#include "lib/tiles.glsl"
#include "resources/albedo_split.glsl"
#include "gpu_scene/screens.glsl"

layout(rgba32f) uniform readonly image2D point_position;
layout(rgba32ui) uniform readonly uimage2D point_normal;
uniform sampler2D mean_sky, mean_bounce, mean_moments;
uniform ivec2 point_size;
uniform vec2 jitter;
uniform writeonly image2D out_ambient;

#ifdef PICTURE
uniform sampler2D gbuffer_direct, gbuffer_irradiance;
uniform float frames;
uniform float screen_roughness; // the most at which the screen answers reflections
layout(rgba32f) uniform image2D sum_color;   // light but for reflections; coverage
layout(rgba32f) uniform image2D sum_ambient; // the reflection that ambient light answers; its share from the screen
layout(rgba32f) uniform image2D sum_albedo;  // the weight of reflection rays; the ambient light's share from probes
layout(rgba32f) uniform image2D sum_guide;   // normal and roughness, by that weight
layout(rgba32f) uniform image2D sum_cover;   // with TRANSLUCENT: how much it hides of what is behind; the share of world-space rays
#endif

// The four points around the texel come first, then the ring around them for a texel that none of those resembles.
// Each offset takes two bits of a constant.
ivec2 neighbour(int i)
{
    return ivec2(uvec2(0xe4cce499u, 0xffa500a5u) >> uint(2 * i) & 3u) - 1;
}

struct Blend {
    vec4 sky, bounce, screens;
    float total;
    ivec2 closest;
    float most; // the weight of that
};

void blend_point(inout Blend blend, Surface s, vec2 at, ivec2 wanted, ivec4 around, bool counts)
{
    ivec2 point = clamp(wanted, around.xy, around.zw);
    vec4 other = imageLoad(point_position, point);
    vec2 tent = max(1.0 - abs(vec2(wanted) - at), 0.02);
    float likeness = surface_likeness(vec4(s.position, 2.0 * s.footprint), s.smooth_normal, other,
                                      unpack_direction(imageLoad(point_normal, point).x));
    float weight = counts && other.w > 0.0 ? tent.x * tent.y * (likeness + 1e-9) : 0.0;
    blend.sky += weight * texelFetch(mean_sky, point, 0);
    blend.bounce += weight * texelFetch(mean_bounce, point, 0);
#ifdef SCREENS
    blend.screens += weight * texelFetch(mean_screens, point, 0);
#endif
    blend.total += weight;
    blend.closest = weight > blend.most ? point : blend.closest;
    blend.most = max(blend.most, weight);
}

// Means, not sums.
Blend blend_points(Surface s, ivec2 pixel)
{
    vec2 scale = vec2(point_size) / vec2(size), at = (vec2(pixel) + 0.5 + jitter) * scale - 0.5;
    ivec2 first = ivec2(floor(at));
    ivec4 around = points_around((vec2(pixel) + 0.5) * scale);
    Blend blend = Blend(vec4(0.0), vec4(0.0), vec4(0.0), 0.0, ivec2(0), 0.0);
    bool searching = s.footprint > 0.0;
    int next = 0;
    do {
        for (int i = 0; i < 4; i++)
            blend_point(blend, s, at, first + neighbour(next + i), around, searching);
        searching = searching && (next > 0 || blend.total < 0.05);
        next += 4;
    } while (next < 16 && anyInvocationARB(searching));
    float share = 1.0 / max(blend.total, TINY);
    return Blend(blend.sky * share, blend.bounce * share, blend.screens * share, blend.total, blend.closest, blend.most);
}

#ifdef PICTURE

// Of the screen, of probes and of world-space rays, in the reflection that ambient light answers.
vec3 ambient_shares(Surface s, Blend blend)
{
    vec3 share = vec3(texelFetch(mean_moments, blend.closest, 0).xy, texelFetch(mean_bounce, blend.closest, 0).w);
    if ((s.flags & SURFACE_RECEIVES_SSR) == 0u || s.material.roughness > screen_roughness)
        share = vec3(0.0, share.x < 1.0 ? share.yz / (1.0 - share.x) : vec2(0.0));
    return blend.total > 0.0 ? share * (1.0 - traced_share(s.material)) : vec3(0.0);
}

void add_frame(Surface s, ivec2 pixel, Blend blend, vec3 ambient)
{
    Split split = split_albedo(s, toward_eye(s.position));
    vec3 share = ambient_shares(s, blend);
    vec4 screens = blend.screens * s.occlusion;
    vec4 lit = texelFetch(gbuffer_direct, pixel, 0);
    ambient *= s.occlusion;
    vec3 color = s.emission + lit.rgb + split.diffuse * (ambient + screens.rgb * s.screen_strengths.y);
#ifdef SCREENS
    color += screen_glow(s, frames);
#endif
    // A pixel with no surface has numbers that mean nothing, and may not be finite.
#define ADD(sum, value) imageStore(sum, pixel, imageLoad(sum, pixel) * kept + (s.footprint > 0.0 ? (value) * s.alpha : vec4(0.0)))
    float kept = tile_state(pixel).kept;
#ifdef TRANSLUCENT
    vec3 cover = 1.0 - split.through;
    // A catcher hides as much of the background as other objects take of its light.
    if ((s.flags & SURFACE_CATCHER) != 0u) {
        float open = luminance(sky_ambient(s.normal)) * s.occlusion - lit.w / PI;
        float left = luminance(ambient + texelFetch(gbuffer_irradiance, pixel, 0).rgb / PI);
        cover = vec3(open > 0.0 ? saturate(0.999 - left / open) : 0.0);
        color = split.ambient = split.untraced = vec3(0.0);
    }
    ADD(sum_cover, vec4(cover, share.z));
#endif
    ADD(sum_color, vec4(color, 1.0));
    ADD(sum_ambient, vec4(split.ambient * ambient + screens_gloss(s, split, screens), share.x + share.z));
    ADD(sum_albedo, vec4(split.traced, share.y));
    ADD(sum_guide, vec4(s.normal, s.material.roughness) * luminance(split.traced));
}

#endif

void main()
{
    ivec2 pixel;
    if (!grid_pixel(pixel))
        return;
    Surface s = surface_at(pixel);
    Blend blend = blend_points(s, pixel);
    // A speck with no surface near it stands in the open.
    vec3 ambient = blend.total > 0.0 ? gathered_ambient(blend.sky, blend.bounce.rgb, s.normal) : sky_ambient(s.normal);
    ambient = s.footprint > 0.0 ? ambient : vec3(0.0);
    imageStore(out_ambient, pixel, vec4(ambient + blend.screens.rgb * screen_strength(s), 0.0));
#ifdef PICTURE
    add_frame(s, pixel, blend, ambient);
#endif
}
