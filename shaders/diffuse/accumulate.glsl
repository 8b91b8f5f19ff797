// Adds one jittered frame, all but its reflection rays, to the picture's sums.

#include "gpu_scene/screens.glsl"
#include "gpu_scene/sky.glsl"
#include "lib/view.glsl"
#include "resources/albedo_split.glsl"
#include "resources/tile_states.glsl"

uniform sampler2D gbuffer_direct, gbuffer_irradiance;
uniform float frames;
uniform bool backdrop; // the background is not the environment
uniform float screen_roughness; // the most at which the screen answers reflections
layout(rgba32f) uniform image2D sum_color;   // light but for reflections; coverage
layout(rgba32f) uniform image2D sum_ambient; // the reflection that ambient light answers; its share from the screen
layout(rgba32f) uniform image2D sum_albedo;  // the weight of reflection rays; the ambient light's share from probes
layout(rgba32f) uniform image2D sum_guide;   // normal and roughness, by that weight
layout(rgba32f) uniform image2D sum_cover;   // with TRANSLUCENT: how much it hides of what is behind; the share of world-space rays

// Of the screen, of probes and of world-space rays, in the reflection that ambient light answers.
vec3 ambient_shares(Surface s, vec3 share)
{
    if ((s.flags & SURFACE_RECEIVES_SSR) == 0u || s.material.roughness > screen_roughness)
        share = vec3(0.0, share.x < 1.0 ? share.yz / (1.0 - share.x) : vec2(0.0));
    return share * (1.0 - traced_share(s.material));
}

// How much more of the sky's light the sheen catches than a Lambertian lobe does. It looks mostly along the surface.
vec3 sheen_gain(Surface s, vec3 view)
{
    const int DIRECTIONS = 24;
    vec3 along = unit(view - s.normal * dot(s.normal, view) + 1e-4 * axes_about(s.normal)[0]);
    mat3 axes = mat3(along, cross(s.normal, along), s.normal);
    float alpha = sheen_alpha(max(s.material.lobes.sheen_roughness, 0.3)), n_v = max(dot(s.normal, view), 1e-4);
    vec4 caught = vec4(TINY);
    for (int i = 0; i < DIRECTIONS; i++) {
        float z = (float(i) + 0.5) / float(DIRECTIONS);
        vec3 direction = axes * vec3(on_circle(0.618034 * float(i)) * sqrt(1.0 - z * z), z);
        float weight = sheen_distribution(dot(s.normal, unit(view + direction)), alpha) * sheen_visibility(n_v, z, alpha) * z;
        caught += vec4(sky_blurred(direction, 2.0 * PI / float(DIRECTIONS)), 1.0) * weight;
    }
    return min(caught.rgb / (caught.a * sky_ambient(s.normal) + TINY), 8.0);
}

// `share` is that of each tier in `ambient`, and `skylight` the part of it that comes straight from the sky.
void add_frame(Surface s, ivec2 pixel, vec3 ambient, vec3 skylight, vec4 screens, vec3 share)
{
    Split split = split_albedo(s, toward_eye(s.position));
    share = ambient_shares(s, share);
    screens *= s.occlusion;
    vec4 lit = texelFetch(gbuffer_direct, pixel, 0);
    ambient *= s.occlusion;
    vec3 color = s.emission + lit.rgb + split.diffuse * (ambient + screens.rgb * s.screen_strengths.y);
#ifdef LOBES
    // What stands around hides much of the low sky that this counts on.
    vec3 view = toward_eye(s.position);
    color += material_albedo(s.material, dot(s.normal, view)).sheen * skylight * (sheen_gain(s, view) - 1.0) * (0.6 * s.occlusion);
#endif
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
        float strength = backdrop ? catcher_fade(pixel - whole_corner, whole_size) : 1.0;
        cover = vec3(open > 0.0 ? saturate(0.999 - left / open) * strength : 0.0);
        split.traced *= strength;
        color = split.ambient = split.untraced = vec3(0.0);
    }
    ADD(sum_cover, vec4(cover, share.z));
#endif
    ADD(sum_color, vec4(color, 1.0));
    ADD(sum_ambient, vec4(split.ambient * ambient + screens_gloss(s, split, screens), share.x + share.z));
    ADD(sum_albedo, vec4(split.traced, share.y));
    ADD(sum_guide, vec4(s.normal, s.material.roughness) * luminance(split.traced));
}
