#version 450
// One group of an exported probe's channels. The first is an equirectangular picture with distances; the others hold the
// probe's octahedral square in their left half.

#extension GL_ARB_shader_group_vote : require
#include "lib/grid.glsl"
#include "resources/hierarchy.glsl"
#include "probes/probe_file.glsl"

uniform int exported, group;
uniform writeonly image2D out_group;

vec4 picture(Probe probe, vec2 at)
{
    float longitude = (at.x - 0.5) * 2.0 * PI, colatitude = at.y * PI;
    vec3 direction = vec3(cos(longitude) * sin(colatitude), cos(colatitude), sin(longitude) * sin(colatitude));
    Ray ray = Ray(probe.centre, direction, HUGE, 0.0, 0.0, 0.0);
    ivec2 texel = probe_texel(probe, direction, probe_lens());
    bool found;
    Hit hit = probe_hit(ray, Find(texel, 0.0, false, false, false), false, found);
    if (screen_count > 0 && is_screen(probe_packed(texel)))
        hit.light = screen_radiance(screens_intersect(ray.origin, direction), square(PI / float(size.y)), 0.0);
    // In a corner, a texel's plane runs on behind its neighbour's.
    float own = dot(imageLoad(probe_planes, texel).xyz, direction), nearness = own;
    for (int i = 0; i < 9; i++) {
        ivec2 beside = probe_texel(probe, direction, vec3(0.5 * probe_side, i % 3 - 1, i / 3 - 1));
        float other = dot(imageLoad(probe_planes, beside).xyz, direction);
        nearness = other < 1.2 * own ? max(nearness, other) : nearness;
    }
    return found ? vec4(hit.light, nearness > 0.0 ? 1.0 / nearness : 0.0) : vec4(sky_sharp(direction), 0.0);
}

void main()
{
    ivec2 pixel;
    if (!grid_pixel(pixel))
        return;
    Probe probe = probe_fetch(exported);
    ivec2 texel = ivec2(probe.middle - 0.5 * probe_side) + pixel;
    Surface s = unpack_surface(vec4(0.0), probe_packed(texel));
    Stored stored = Stored(s, imageLoad(probe_planes, texel), unpack_direct_light(texelFetch(probe_irradiance, texel, 0)),
                           texelFetch(probe_ambient, texel, 0).rgb);
    vec4 surface = pixel.x < size.y && s.object_id != 0u ? stored_group(stored, group) : vec4(0.0);
    imageStore(out_group, pixel, group == 0 ? picture(probe, (vec2(pixel) + 0.5) / vec2(size)) : surface);
}
