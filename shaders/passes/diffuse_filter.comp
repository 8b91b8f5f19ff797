#version 450
// One round of an a-trous filter (Dammertz et al. 2010) over gathered diffuse light.

#include "lib/gathered.glsl"
#include "lib/gbuffer.glsl"
#include "lib/blocks.glsl"

layout(rgba32f) uniform readonly image2D mean_sky, mean_bounce, mean_tally, point_position;
layout(rgba32ui) uniform readonly uimage2D point_shape;
uniform writeonly image2D out_sky, out_bounce, out_tally;

uniform int stride;
uniform float pooled_rays; // about how many stand behind each mean by now

void main()
{
    ivec2 pixel;
    if (!grid_pixel(pixel))
        return;
    vec4 position = imageLoad(point_position, pixel), own = imageLoad(mean_tally, pixel);
    vec3 normal = unpack_direction(imageLoad(point_shape, pixel).x);

    vec4 sky = vec4(0.0), bounce = vec4(0.0), tally = vec4(0.0);
    float total = TINY;
    ivec2 last = size - 1;
    for (int i = position.w > 0.0 ? 0 : 9; i < 9; i++) {
        ivec2 offset = ivec2(i % 3, i / 3) - 1, wanted = pixel + offset * stride, at = clamp(wanted, ivec2(0), last);
        vec4 other = imageLoad(mean_tally, at), other_bounce = imageLoad(mean_bounce, at);
        float weight = surface_likeness(position, normal, imageLoad(point_position, at),
                                        unpack_direction(imageLoad(point_shape, at).x));
        // A difference that noise cannot explain is detail, such as a contact shadow. The first rounds pool too few
        // rays to tell.
        float variance = (max(own.z - square(own.w), 0.0) + max(other.z - square(other.w), 0.0)) / pooled_rays;
        float surprise = stride > 1 ? square(own.w - other.w) / (variance + square(0.01 * own.w) + TINY) : 0.0;
        weight *= at == wanted ? exp2(-0.25 * surprise - float(abs(offset.x) + abs(offset.y))) : 0.0;
        sky += weight * imageLoad(mean_sky, at);
        bounce += weight * other_bounce;
        tally += weight * other;
        total += weight;
    }
    imageStore(out_sky, pixel, sky / total);
    imageStore(out_bounce, pixel, bounce / total);
    imageStore(out_tally, pixel, tally / total);
}
