#version 450
// variants: PICTURE TRANSLUCENT SCREENS LOBES
// Carries gathered diffuse light from its sparse points to every texel of a G-buffer. With PICTURE, it also adds the
// frame, all but its reflection rays, to the picture's sums.

#extension GL_ARB_shader_group_vote : require
#include "resources/irradiance.glsl"
#include "lib/tiles.glsl"

uniform ivec2 whole_corner, whole_size; // of the picture that the G-buffer is a part of

#ifdef PICTURE
#include "diffuse/accumulate.glsl"
#endif

layout(rgba32f) uniform readonly image2D point_position;
layout(rgba32ui) uniform readonly uimage2D point_normal;
uniform sampler2D mean_sky, mean_bounce, mean_moments;
uniform ivec2 point_size;
uniform vec2 jitter;
uniform bool world_rays;
uniform writeonly image2D out_ambient;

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
    vec2 scale = vec2(point_size) / vec2(whole_size), at = (vec2(pixel) + 0.5 + jitter) * scale - 0.5;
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

void main()
{
    ivec2 pixel;
    if (!grid_pixel(pixel))
        return;
    Surface s = surface_at(pixel);
    Blend blend = blend_points(s, pixel - whole_corner);
    // A speck with no surface near it stands in the open.
    vec3 ambient = blend.total > 0.0 ? gathered_ambient(blend.sky, blend.bounce.rgb, s.normal) : sky_ambient(s.normal);
    ambient = s.footprint > 0.0 ? ambient : vec3(0.0);
    imageStore(out_ambient, pixel, vec4(ambient + blend.screens.rgb * screen_strength(s), 0.0));
#ifdef PICTURE
    vec3 shares = vec3(texelFetch(mean_bounce, blend.closest, 0).w, texelFetch(mean_moments, blend.closest, 0).x, 0.0);
    shares = world_rays ? shares.zyx : shares;
    // An occlusion map adds only what the rays have not found near by.
    s.occlusion = min(s.occlusion / max(1.0 - (world_rays ? texelFetch(mean_moments, blend.closest, 0).z : 0.0), 0.01), 1.0);
    add_frame(s, pixel, ambient, max(ambient - blend.bounce.rgb, 0.0), blend.screens, blend.total > 0.0 ? shares : vec3(0.0));
#endif
}
