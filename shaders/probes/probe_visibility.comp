#version 450
// variants: AUTOMATIC BVH_NEEDS=7
// Marks the probes that can see the camera, and those that are walled off from it. The camera's rays never use these.
// With AUTOMATIC there are automatic probes, and a few rays explore the space around it.

#extension GL_ARB_shader_group_vote : require
#include "lib/grid.glsl"
#include "resources/probe_march.glsl"
#ifdef AUTOMATIC
#include "gpu_scene/bvh.glsl"
#endif

uniform vec3 camera;
uniform int first_automatic;
uniform writeonly uimage2D out_centres;

const int DIRECTIONS = 32;
const float OUTDOOR_CAMERA = 0.35; // the share of sky around it

vec3 direction_number(int i)
{
    return octahedral_decode(sobol(uint(i), 1u) * 2.0 - 1.0);
}

int probe_region(int index)
{
    return int(imageLoad(probe_centres, ivec2(index, 0)).w) >> PROBE_REGION_SHIFT;
}

// In the texels around it too, since it may stand just behind an outline.
bool sees(int index, vec3 point)
{
    Probe probe = probe_fetch(index);
    bool clear = !probe.walled_off;
    for (int i = 0; i < 4; i++)
        clear = clear && probe_side_of(probe, point, vec3(0.5 * probe_side, vec2(i & 1, i >> 1) * 2.0 - 1.0)) < 1.0;
    return clear;
}

// Whether any probe sees the point, and whether one of this region does.
bvec2 seen(vec3 point, int region)
{
    bvec2 by = bvec2(false);
    for (int i = 0; i < probe_pool; i++)
        by = sees(i, point) ? bvec2(true, by.y || probe_region(i) == region) : by;
    return by;
}

// The harmonic mean of the distances that it sees (Ward et al. 1988), and the share of its view that is sky.
float room_around(int index, out float sky)
{
    Probe probe = probe_fetch(index);
    float nearness = TINY;
    sky = 0.0;
    for (int i = 0; i < DIRECTIONS; i++) {
        vec3 direction = direction_number(i);
        float own = dot(imageLoad(probe_planes, probe_texel(probe, direction, probe_lens())).xyz, direction);
        nearness += max(own, 0.0);
        sky += float(own == 0.0) / float(DIRECTIONS);
    }
    return float(DIRECTIONS) / nearness;
}

#ifdef AUTOMATIC

// Adds what the probes see of the space around the camera. Returns the share of rays that got out, and of those
// that met glass.
vec2 explore(int region, inout bvec2 by)
{
    vec2 open = vec2(0.0);
    bool unseen = !by.x;
    for (int i = 0; i < DIRECTIONS; i++) {
        vec3 direction = direction_number(i);
        Intersection hit = bvh_closest_hit(camera, direction, HUGE, RAY_IN_REFLECTIONS, RAY_DYNAMIC);
        MaterialRow row = material_fetch(instance_fetch(hit.instance).material);
        open += hit.at == HUGE ? vec2(1.0, 0.0) : vec2(0.0, material_alpha(row) < 1.0 || row.transmission > 0.0);
        bvec2 more = seen(camera + direction * (hit.at < HUGE ? 0.7 * hit.at : 0.0), region);
        by = unseen ? bvec2(by.x || more.x, by.y || more.y) : by;
    }
    return open / float(DIRECTIONS);
}

// The less room a probe has, the less it knows of places far off.
float crampedness(float room)
{
    float logarithms = 0.0, sky;
    for (int i = first_automatic; i < probe_pool; i++)
        logarithms += log2(min(room_around(i, sky), distance(static_min, static_max)));
    return clamp(square(exp2(logarithms / float(probe_pool - first_automatic)) / room), 1.0, 500.0);
}

#endif

void main()
{
    ivec2 texel;
    if (!grid_pixel(texel))
        return;
    int index = texel.x, region = probe_region(index), flags = sees(index, camera) ? PROBE_SEES_CAMERA : 0, cramped = 1;
    bvec2 by = seen(camera, region);
    bool walled_off = by.x && !by.y;
#ifdef AUTOMATIC
    vec2 ways_out = explore(region, by);
    bool open = ways_out != vec2(0.0);
    float sky, penalty = crampedness(room_around(index, sky));
    flags |= !by.x && !open ? PROBE_CAMERA_SEALED : 0;
    if (index >= first_automatic) {
        walled_off = by.x ? !by.y : sky == 0.0 || !open;
        flags |= sky < 0.5 * ways_out.x && ways_out.x > OUTDOOR_CAMERA ? PROBE_HOLLOW : 0;
        cramped = int(penalty);
    }
#endif
    uvec4 row = imageLoad(probe_centres, texel);
    row.w &= (1u << PROBE_REGION_SHIFT) - 1u;
    row.w |= uint(flags | (walled_off ? PROBE_WALLED_OFF : 0) | cramped << PROBE_CRAMPED_SHIFT);
    imageStore(out_centres, texel, row);
}
