#version 450
// Marks the probes that can see the camera, and those that are walled off from it. The camera's rays never use these.

#extension GL_ARB_shader_group_vote : require
#include "lib/grid.glsl"
#include "resources/probe_march.glsl"

uniform vec3 camera;
uniform writeonly uimage2D out_centres;

int probe_region(int index)
{
    return int(imageLoad(probe_centres, ivec2(index, 0)).w) >> PROBE_REGION_SHIFT;
}

// In the texels around it too, since it may stand just behind an outline.
bool sees_camera(int index)
{
    bool sees = !probe_fetch(index).walled_off;
    for (int i = 0; i < 4; i++) {
        vec3 lens = vec3(0.5 * probe_side, vec2(i & 1, i >> 1) * 2.0 - 1.0);
        sees = sees && probe_side_of(probe_fetch(index), camera, lens) < 1.0;
    }
    return sees;
}

void main()
{
    ivec2 texel;
    if (!grid_pixel(texel))
        return;
    bool any_sees = false, reached = false;
    for (int i = 0; i < probe_pool; i++) {
        bool sees = sees_camera(i);
        any_sees = any_sees || sees;
        reached = reached || (sees && probe_region(i) == probe_region(texel.x));
    }
    int flags = (sees_camera(texel.x) ? PROBE_SEES_CAMERA : 0) | (any_sees && !reached ? PROBE_WALLED_OFF : 0);
    imageStore(out_centres, texel, imageLoad(probe_centres, texel) | uvec4(0, 0, 0, flags));
}
