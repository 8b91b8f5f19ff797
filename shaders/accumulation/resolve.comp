#version 450
// variants: TRANSLUCENT OVER WEIGHTED UNLIT ADDED UNCOVERS
// Turns the sums of a layer's frames into the linear picture. TRANSLUCENT is for layers with glass or a catcher in them, and
// with OVER the picture already holds the layers behind this one. WEIGHTED is for the sums of lib/sample_weights.glsl.
// ADDED is for further light of the last layer, and with UNCOVERS some of the background shows through it.

#include "resources/tile_states.glsl"
#include "lib/tiles.glsl"
#include "lib/math.glsl"

uniform sampler2D sum_color, sum_ambient, sum_albedo, sum_shares, sum_cover, sum_moments, sum_weights, sum_unlit, filtered, caught, uncovered;
layout(rgba32f) uniform image2D out_color;      // with the nearness of the opaque layer's reflection in w
layout(rgba32f) uniform image2D out_reflection; // with the share of world-space rays in w
layout(rgba32f) uniform image2D out_sources;    // the shares of planar mirrors, of the screen with those rays, and of probes
layout(rgba32f) uniform image2D out_cover; // how much of the background it hides, by colour; how much shows a surface
layout(rgba32f) uniform image2D out_unlit; // with UNLIT
uniform ivec2 kept_first, kept_last; // the pixels of the sums that go into the picture
uniform ivec2 whole_corner;          // of the picture, among those

// Both are sums over the tile's frames.
vec4 lay(vec4 sum, vec4 behind, vec4 cover, float frames)
{
#ifdef OVER
    return sum / frames + behind * (1.0 - cover / frames);
#else
    return sum / frames;
#endif
}

void main()
{
    ivec2 pixel;
    if (!grid_pixel(pixel) || pixel != clamp(pixel, kept_first, kept_last))
        return;
    ivec2 at = pixel - whole_corner;
    vec4 color = texelFetch(sum_color, pixel, 0), rough = texelFetch(sum_ambient, pixel, 0);
    vec4 albedo = texelFetch(sum_albedo, pixel, 0), light = texelFetch(filtered, pixel, 0);
    vec3 reflection = rough.rgb + albedo.rgb * light.rgb / max(light.a, TINY);
    TileState state = tile_state(pixel);
    float frames = max(state.frames, 1.0);
    vec4 moments = texelFetch(sum_moments, pixel, 0);
    vec4 shares = vec4(texelFetch(sum_shares, pixel, 0).xyz, moments.w) * (frames / max(state.ray_frames, 1.0));
#ifdef WEIGHTED
    frames = texelFetch(sum_weights, pixel, 0).x;
#endif
#ifdef ADDED
    imageStore(out_color, at, imageLoad(out_color, at) + vec4((color.rgb + reflection) / frames, 0.0));
#ifdef UNCOVERS
    vec4 shown = texelFetch(uncovered, pixel, 0);
    imageStore(out_cover, at, max(imageLoad(out_cover, at) - vec4(albedo.rgb * shown.rgb / (max(shown.a, TINY) * frames), 0.0), 0.0));
#endif
    return;
#endif
    shares.yz += vec2(rough.a, albedo.a);
#ifdef TRANSLUCENT
    shares.w += texelFetch(sum_cover, pixel, 0).w;
#endif
    // A tile that converged early may count a frame that later missed the surface.
    shares *= min(color.a / max(shares.x + shares.y + shares.z, TINY), 1.0);
    vec4 cover = vec4(color.a);
#ifdef TRANSLUCENT
    // On a catcher, the reflection of an object takes the place of the background's.
    vec3 opacity = texelFetch(sum_cover, pixel, 0).rgb;
    float replaced = luminance(albedo.rgb) * texelFetch(caught, pixel, 0).w / max(light.a * color.a, TINY);
    cover.rgb = mix(opacity, cover.rgb, saturate(replaced));
#endif
#ifdef UNLIT
    vec4 unlit = texelFetch(sum_unlit, pixel, 0);
    color.rgb = max(color.rgb - unlit.rgb, 0.0);
    imageStore(out_unlit, at, lay(unlit, imageLoad(out_unlit, at), cover, frames));
#endif
    vec4 behind = imageLoad(out_color, at);
#ifdef OVER
    float nearness = behind.w;
#else
    float nearness = saturate(moments.y / max(light.a, TINY));
#endif
    imageStore(out_color, at, vec4(lay(vec4(color.rgb + reflection, 0.0), behind, cover, frames).rgb, nearness));
    imageStore(out_reflection, at, lay(vec4(reflection, shares.w), imageLoad(out_reflection, at), cover, frames));
    imageStore(out_sources, at, lay(vec4(shares.xyz, color.a), imageLoad(out_sources, at), cover.aaaa, frames));
    imageStore(out_cover, at, lay(cover, imageLoad(out_cover, at), cover, frames));
}
