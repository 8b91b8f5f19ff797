#version 450
// variants: CULLED BOXES
// An incident-light meter: at each point of a small G-buffer, how bright white paint would look, and how much that point counts.
//
// The lights and the sky say what would arrive with no shadows and no bounce. The picture, against what that light would make of
// the point's own material, says by what factor the truth differs.

#include "gpu_scene/lights.glsl"
#include "gpu_scene/sky.glsl"
#include "lib/grid.glsl"
#include "lib/sampling.glsl"

uniform sampler2D color, reflection, cover;
uniform ivec2 picture_size;
uniform bool sun_highlights; // are in `color` and not in `reflection`
uniform writeonly image2D out_readings;

// A point that no light of the scene reaches counts little, so that a spot's pool is the subject however small it is.
const float BEYOND_LIGHTS = 0.02;
// Lamps, and shiny surfaces with no paint, tell nothing of the light that falls on them. They report what they show, over their albedo.
const float DARKEST_PAINT = 0.003, ROUGH = 0.6;

// The first two are what white paint would show.
struct Unshadowed {
    vec3 lamps, sky, highlights;
};

Unshadowed unshadowed_light(Surface s, Bsdf b, float random)
{
    // The trace of white light stands for the sources that are not counted here, such as emissive surfaces.
    Unshadowed sum = Unshadowed(vec3(0.0), sky_ambient(s.normal) + 1e-15, vec3(0.0));
    float slices;
    LightWalk walk = light_slice(s.position, s.footprint > 0.0, random, slices);
    b.alpha = max(b.alpha, SHARPEST_HIGHLIGHT);
    for (int i = light_next(walk); i >= 0; i = light_next(walk)) {
        Light light = light_at(i, s);
        BsdfValue f = bsdf_evaluate(b, light.direction);
        vec3 arriving = light.irradiance * (f.cosine * slices);
        bool sun = light.angular_radius > 0.0;
        sum.lamps += sun ? vec3(0.0) : arriving / PI;
        sum.sky += sun ? arriving * light.shares.x / PI : vec3(0.0);
        sum.highlights += sun && !sun_highlights ? vec3(0.0) : arriving * f.specular * light.shares.y;
    }
    return sum;
}

void main()
{
    ivec2 point;
    if (!grid_pixel(point))
        return;
    Surface s = surface_at(point);
    Bsdf b = bsdf_whole(s.material, s.normal, toward_eye(s.position));
    Unshadowed light = unshadowed_light(s, b, float(hash(uint(point.x + size.x * point.y)) >> 8) / 16777216.0);
    Albedo albedo = material_albedo(s.material, b.n_v);
    vec3 white = light.lamps + light.sky, paint = albedo.diffuse;

    ivec2 pixel = (2 * point + 1) * picture_size / (2 * size);
    float covered = texelFetch(cover, pixel, 0).a, emitted = luminance(s.emission);
    float shown = luminance(texelFetch(color, pixel, 0).rgb) / max(covered, 0.01);
    float seen = shown - luminance(texelFetch(reflection, pixel, 0).rgb) / max(covered, 0.01);
    float expected = luminance(paint * white + light.highlights + (b.diffuse - paint) * light.lamps);
    bool measured = (s.material.roughness < ROUGH ? luminance(paint * white) : expected) > DARKEST_PAINT * luminance(white) && emitted <= 0.5 * seen;
    float mirrored = emitted > 0.5 * shown ? greatest(s.emission) : (shown - emitted) / max(luminance(albedo_sum(albedo)), DARKEST_PAINT);
    float level = measured ? greatest(white) / expected * (seen - emitted) : mirrored;

    float lamps = greatest(light.lamps), weight = lamps / max(max(lamps, level), TINY) + BEYOND_LIGHTS;
    bool counts = s.footprint > 0.0 && s.material.lit && (s.flags & SURFACE_CATCHER) == 0u && level > 0.0 && level < HUGE;
    imageStore(out_readings, point, counts ? vec4(level, weight * covered * vec2(measured, !measured), 0.0) : vec4(0.0));
}
