#version 450
// variants: PROBES SUNS VEILS
// Direct light, in the forms that their readers need.

#include "lib/blocks.glsl"
#include "lib/lights.glsl"
#include "lib/shadows.glsl"
#include "lib/sky.glsl"

uniform bool for_picture;

// For reflection rays. They come from elsewhere than the eye, so highlights are kept broad.
uniform writeonly image2D out_reflected;
// With for_picture, exact. Else for diffuse rays: the whole albedo spread evenly, which keeps a metal's energy.
uniform writeonly image2D out_direct;

const float SHARPEST_HIGHLIGHT = 0.003, BROAD_HIGHLIGHT = 0.1;

#ifdef PROBES
uniform samplerBuffer probe_centres;
uniform int probe_columns;
uniform float probe_side;

vec3 viewer(ivec2 pixel, vec3 position)
{
    ivec2 place = ivec2((vec2(pixel) + 0.5) / probe_side);
    return unit(texelFetch(probe_centres, place.x + probe_columns * place.y).xyz - position);
}
#else
vec3 viewer(ivec2 pixel, vec3 position)
{
    return toward_eye(position);
}
#endif

void main()
{
    ivec2 pixel;
    if (!grid_pixel(pixel))
        return;
    Surface s = surface_at(pixel);
    vec3 view = viewer(pixel, s.position), f0 = material_f0(s.material);
    float n_v = max(dot(s.normal, view), 1e-4), alpha = max(square(s.material.roughness), SHARPEST_HIGHLIGHT);
    float disc = sky_sharpness(s.material.roughness);

    vec3 irradiance = vec3(0.0), highlights = vec3(0.0), broad = vec3(0.0);
    for (int i = s.footprint > 0.0 ? light_count - 1 : -1; i >= 0; i--) {
        Light light = light_at(i, s);
        float n_l = max(dot(s.normal, light.direction), 0.0);
        vec3 arriving = light.irradiance * (n_l * light_visibility(i, light.direction, light.angular_radius, s));
        vec3 h = unit(view + light.direction), tilt = cross(s.normal, h);
        vec3 lobe = arriving * mix(f0, vec3(1.0), schlick_weight(dot(view, h))) * smith_visibility(n_v, n_l, alpha);
        float widened = min(length(vec2(alpha, 0.35 * light.angular_radius)), 1.0);
        lobe *= light.angular_radius > 0.0 ? 1.0 - disc : 1.0;
        irradiance += arriving;
        highlights += lobe * ggx_distribution(dot(tilt, tilt), widened);
        broad += lobe * ggx_distribution(dot(tilt, tilt), max(widened, BROAD_HIGHLIGHT)) *
                 saturate(square(widened / BROAD_HIGHLIGHT) * 4.0);
    }

    Albedo albedo = material_albedo(s.material, n_v);
    vec3 matte = (albedo.diffuse + albedo.multiple) * irradiance / PI;
    // A cosine of 0.6 gives about the mean over the hemisphere.
    vec3 even = albedo_sum(material_albedo(s.material, 0.6)) * irradiance / PI;
    imageStore(out_reflected, pixel, vec4(matte + broad, 0.0));
    imageStore(out_direct, pixel, vec4(for_picture ? matte + highlights : even, 0.0));
}
