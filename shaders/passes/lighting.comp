#version 450
// variants: PICTURE SUNS VEILS BOXES CULLED SLICED UNSHADOWED
// The direct light at each texel, stored for rays, and with PICTURE also as it leaves toward the eye. With SLICED, a
// dispatch adds one slice of each texel's lights to the sums of those before.

#include "lib/blocks.glsl"
#include "lib/direct_light.glsl"
#include "lib/lights.glsl"
#include "lib/shadows.glsl"
#include "lib/sky.glsl"

uniform writeonly image2D out_arriving, out_direct;

// A true point of light in a true mirror would be infinitely small and bright.
const float SHARPEST_HIGHLIGHT = 0.0005;

struct Sums {
    DirectLight stored; // its share is still a luminance
    vec3 highlights;
    float unshadowed;
};

Sums add_up(Surface s, vec3 view, inout LightWalk walk)
{
    float alpha = max(square(s.material.roughness), SHARPEST_HIGHLIGHT), disc = sky_sharpness(s.material.roughness);
    Sums sums = Sums(DirectLight(vec3(0.0), s.normal, 0.0, false), vec3(0.0), 0.0);
    for (int i = light_next(walk); i >= 0; i = light_next(walk)) {
        Light light = light_at(i, s);
        bool sun = light.angular_radius > 0.0;
        vec3 open = light.irradiance * max(dot(s.normal, light.direction), 0.0);
        vec3 arriving = open;
#ifndef UNSHADOWED
        arriving *= light_visibility(light_row(i), light.direction, light.angular_radius, s);
#endif
        float strength = luminance(arriving) * light.shares.x * light.shares.y;
        if (strength > sums.stored.share)
            sums.stored = DirectLight(sums.stored.irradiance, light.direction, strength, sun);
        sums.stored.irradiance += arriving * light.shares.x;
        sums.unshadowed += luminance(open) * light.shares.x;
#ifdef PICTURE
        float widened = min(length(vec2(alpha, 0.35 * light.angular_radius)), 1.0);
        sums.highlights += arriving * highlight(s, view, light.direction, widened) * (sun ? 1.0 - disc : 1.0) * light.shares.y;
#endif
    }
    return sums;
}

#ifdef SLICED
uniform int slice_first, slice_length;
layout(rgba32f) uniform image2D sum_irradiance, sum_highlights, sum_strongest;
uniform writeonly image2D out_unfinished;

// A slice starts from zero, so that a million small terms are not rounded away one by one.
Sums carry(ivec2 pixel, Sums sums)
{
    if (slice_first > 0) {
        vec4 irradiance = imageLoad(sum_irradiance, pixel), highlights = imageLoad(sum_highlights, pixel);
        vec4 strongest = imageLoad(sum_strongest, pixel);
        if (highlights.w >= sums.stored.share)
            sums.stored = DirectLight(sums.stored.irradiance, strongest.xyz, highlights.w, strongest.w > 0.0);
        sums.stored.irradiance += irradiance.rgb;
        sums.unshadowed += irradiance.w;
        sums.highlights += highlights.rgb;
    }
    imageStore(sum_irradiance, pixel, vec4(sums.stored.irradiance, sums.unshadowed));
    imageStore(sum_highlights, pixel, vec4(sums.highlights, sums.stored.share));
    imageStore(sum_strongest, pixel, vec4(sums.stored.direction, sums.stored.sun));
    return sums;
}
#else
const int slice_first = 0, slice_length = ALL_LIGHTS;
#endif

void main()
{
    ivec2 pixel;
    if (!grid_pixel(pixel))
        return;
    Surface s = surface_at(pixel);
    vec3 view = toward_eye(s.position);
    LightWalk walk = light_walk(s.position, slice_first, s.footprint > 0.0 ? slice_length : 0);
    Sums sums = add_up(s, view, walk);
#ifdef SLICED
    sums = carry(pixel, sums);
    imageStore(out_unfinished, pixel, vec4(walk.unfinished && s.footprint > 0.0));
#endif
    DirectLight stored = sums.stored;
    stored.share = saturate(stored.share / max(luminance(stored.irradiance), TINY));
    imageStore(out_arriving, pixel, pack_direct_light(stored));

#ifdef PICTURE
    Albedo albedo = material_albedo(s.material, dot(s.normal, view));
    vec3 leaving = ((albedo.diffuse + albedo.multiple) * stored.irradiance + sums.highlights) / PI;
    imageStore(out_direct, pixel, vec4(leaving, -sums.unshadowed));
#endif
}
