#version 450
// Finds the pairs of probes that lie in one region: one sees a point of the open space that the other sees.

#extension GL_ARB_shader_group_vote : require
#include "lib/grid.glsl"
#include "resources/probe_march.glsl"

uniform writeonly image2D out_links;

const int POINTS = 512;

// How far the probe sees, at least, in the texels around a direction: an outline cannot then be mistaken for a gap.
float room_toward(Probe probe, vec3 direction, float most)
{
    float nearness = 1.0 / most;
    for (int i = 0; i < 5; i++) {
        vec2 shift = i == 4 ? vec2(0.0) : vec2(i & 1, i >> 1) * 4.0 - 2.0;
        ivec2 texel = probe_texel(probe, direction, vec3(0.5 * probe_side, shift));
        nearness = max(nearness, dot(imageLoad(probe_planes, texel).xyz, direction));
    }
    return 1.0 / nearness;
}

void main()
{
    ivec2 pair;
    if (!grid_pixel(pair))
        return;
    Probe first = probe_fetch(pair.x), second = probe_fetch(pair.y);
    float span = 2.0 * distance(first.centre, second.centre) + TINY;
    int shared_points = 0;
    for (int i = 0; i < POINTS; i++) {
        vec3 direction = octahedral_decode(sobol(uint(i), 0u) * 2.0 - 1.0);
        vec3 offset = first.centre + direction * 0.6 * room_toward(first, direction, span) - second.centre;
        shared_points += int(length(offset) < 0.9 * room_toward(second, unit(offset), 2.0 * span));
    }
    imageStore(out_links, pair, vec4(shared_points > 1 && !first.plain && !second.plain));
}
