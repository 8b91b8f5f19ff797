#version 450
// One round of an a-trous filter (Dammertz et al. 2010) over gathered diffuse light.

#include "resources/irradiance.glsl"
#include "lib/gbuffer.glsl"
#include "lib/tiles.glsl"

layout(rgba32f) uniform readonly image2D mean_sky, mean_bounce, mean_moments, point_position;
layout(rgba32ui) uniform readonly uimage2D point_normal;
uniform writeonly image2D out_sky, out_bounce, out_moments;

uniform int stride;
uniform float pooled_rays; // about how many stand behind each mean by now

// How far a difference goes beyond what noise explains. It is then detail, such as a contact shadow.
float surprise(vec4 own, vec4 other, float rays)
{
    float variance = max(own.z - square(own.w), 0.0) + max(other.z - square(other.w), 0.0);
    // Where a few rays bring most of the light, those that missed it make the variance seem too low.
    float mean = 0.5 * (own.w + other.w), skew = 1.0 + 0.3 * min(variance / (square(mean) + TINY), 100.0);
    return rays * square(own.w - other.w) / (variance * skew + rays * square(0.01 * mean) + TINY);
}

void main()
{
    ivec2 pixel;
    if (!grid_pixel(pixel))
        return;
    vec4 position = imageLoad(point_position, pixel);
    vec3 normal = unpack_direction(imageLoad(point_normal, pixel).x);
    vec4 sky = vec4(0.0), bounce = vec4(0.0), moments = vec4(0.0);
    float total = TINY;
    vec4 own = imageLoad(mean_moments, pixel);
    // The first round pools too few rays to tell.
    float rays = stride > 1 ? pooled_rays : 0.0;
    ivec4 around = points_around(vec2(pixel) + 0.5);
    for (int i = 0; i < 9; i++) {
        ivec2 offset = ivec2(i % 3, i / 3) - 1, wanted = pixel + offset * stride, at = clamp(wanted, around.xy, around.zw);
        float likeness = surface_likeness(position, normal, imageLoad(point_position, at),
                                          unpack_direction(imageLoad(point_normal, at).x));
        vec4 other = imageLoad(mean_moments, at);
        float weight = at == wanted && position.w > 0.0 ? likeness * exp2(-surprise(own, other, rays) - float(abs(offset.x) + abs(offset.y))) : 0.0;
        sky += weight * imageLoad(mean_sky, at);
        bounce += weight * imageLoad(mean_bounce, at);
        moments += weight * other;
        total += weight;
    }
    imageStore(out_sky, pixel, sky / total);
    imageStore(out_bounce, pixel, bounce / total);
    imageStore(out_moments, pixel, moments / total);
}
