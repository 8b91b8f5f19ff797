// The direct light at a surface. PICTURE adds its highlights for one viewer, and UNSHADOWED skips the shadow maps.

#include "resources/direct_light.glsl"
#include "gpu_scene/lights.glsl"
#include "resources/shadows.glsl"
#include "gpu_scene/sky.glsl"

// A true point of light in a true mirror would be infinitely small and bright.
const float SHARPEST_HIGHLIGHT = 0.0005;

struct Sums {
    DirectLight stored; // its share is still a luminance
    vec3 highlights;
    float unshadowed;
};

void add_light(inout Sums sums, int index, Surface s, vec3 view)
{
    float alpha = max(square(s.material.roughness), SHARPEST_HIGHLIGHT), disc = sky_sharpness(s.material.roughness);
    Light light = light_at(index, s);
    bool sun = light.angular_radius > 0.0;
    vec3 open = light.irradiance * max(dot(s.normal, light.direction), 0.0);
    vec3 arriving = open;
#ifndef UNSHADOWED
    arriving *= light_visibility(light_row(index), light.direction, light.angular_radius, s);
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

// NO_LIGHTS spares llvmpipe the one turn that it makes of every loop.
Sums add_up(Surface s, vec3 view, inout LightWalk walk)
{
    Sums sums = Sums(DirectLight(vec3(0.0), s.normal, 0.0, false), vec3(0.0), 0.0);
#ifndef NO_LIGHTS
    int index = light_next(walk);
    do {
        if (index >= 0) {
            add_light(sums, index, s, view);
            index = light_next(walk);
        }
    } while (anyInvocationARB(index >= 0));
#endif
    return sums;
}

DirectLight sums_stored(Sums sums)
{
    sums.stored.share = saturate(sums.stored.share / max(luminance(sums.stored.irradiance), TINY));
    return sums.stored;
}
