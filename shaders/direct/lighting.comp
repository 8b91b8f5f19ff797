#version 450
// variants: PICTURE SUNS TRANSLUCENT_SHADOWS BOXES CULLED SLICED UNSHADOWED NO_LIGHTS SHADOW_RAYS LOBES GLASS TINTS REFRACTION
// The direct light at each texel, stored for rays, and with PICTURE also as it leaves toward the eye. With SLICED, a
// dispatch adds one slice of each texel's lights to the sums of those before.

#extension GL_ARB_shader_group_vote : require
#ifdef PICTURE
#define HIGHLIGHTS
#endif
#include "lib/tiles.glsl"
#include "lighting/light_sums.glsl"
#include "lib/path.glsl"

uniform writeonly image2D out_irradiance, out_direct;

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
    Bsdf b = bsdf_whole(s.material, s.normal, toward_eye(s.position));
    shadow_order = (pixel.x & 1) + 2 * (pixel.y & 1);
    LightWalk walk = light_walk(s.position, slice_first, s.footprint > 0.0 ? slice_length : 0);
    Sums sums = add_up(s, vertex_stored(s, b).gap, b, vec2(1.0, 1.0 - sky_sharpness(s.material.roughness)), walk);
#ifdef SLICED
    sums = carry(pixel, sums);
    imageStore(out_unfinished, pixel, vec4(walk.unfinished && s.footprint > 0.0));
#endif
    DirectLight stored = sums_stored(sums);
    imageStore(out_irradiance, pixel, pack_direct_light(stored));

#ifdef PICTURE
    vec3 leaving = b.diffuse * stored.irradiance / PI + sums.highlights;
    imageStore(out_direct, pixel, vec4(leaving, -sums.unshadowed));
#endif
}
