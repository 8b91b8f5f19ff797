#version 450
// variants: PICTURE SUNS VEILS
// The direct light at each texel, stored for rays, and with PICTURE also as it leaves toward the eye.

#include "lib/blocks.glsl"
#include "lib/direct_light.glsl"
#include "lib/lights.glsl"
#include "lib/shadows.glsl"
#include "lib/sky.glsl"

uniform writeonly image2D out_arriving, out_direct;

// A true point of light in a true mirror would be infinitely small and bright.
const float SHARPEST_HIGHLIGHT = 0.0005;

void main()
{
    ivec2 pixel;
    if (!grid_pixel(pixel))
        return;
    Surface s = surface_at(pixel);
    vec3 view = toward_eye(s.position), highlights = vec3(0.0);
    float alpha = max(square(s.material.roughness), SHARPEST_HIGHLIGHT), disc = sky_sharpness(s.material.roughness);

    float unshadowed = 0.0;
    DirectLight stored = DirectLight(vec3(0.0), s.normal, 0.0, false);
    for (int i = s.footprint > 0.0 ? light_count - 1 : -1; i >= 0; i--) {
        Light light = light_at(i, s);
        bool sun = light.angular_radius > 0.0;
        vec3 open = light.irradiance * max(dot(s.normal, light.direction), 0.0);
        vec3 arriving = open * light_visibility(i, light.direction, light.angular_radius, s);
        if (luminance(arriving) * light.shares.y > stored.share)
            stored = DirectLight(stored.irradiance, light.direction, luminance(arriving) * light.shares.x, sun);
        stored.irradiance += arriving * light.shares.x;
        unshadowed += luminance(open) * light.shares.x;
#ifdef PICTURE
        float widened = min(length(vec2(alpha, 0.35 * light.angular_radius)), 1.0);
        highlights += arriving * highlight(s, view, light.direction, widened) * (sun ? 1.0 - disc : 1.0) * light.shares.y;
#endif
    }
    stored.share = saturate(stored.share / max(luminance(stored.irradiance), TINY));
    imageStore(out_arriving, pixel, pack_direct_light(stored));

#ifdef PICTURE
    Albedo albedo = material_albedo(s.material, dot(s.normal, view));
    imageStore(out_direct, pixel, vec4(((albedo.diffuse + albedo.multiple) * stored.irradiance + highlights) / PI, -unshadowed));
#endif
}
