// The influence of the scene's own probes. renderer/techniques/probes/probes.c fills the table, deepest first.
#ifndef LIB_PROBE_VOLUMES
#define LIB_PROBE_VOLUMES

#include "lib/math.glsl"

uniform samplerBuffer probe_volumes;
uniform int probe_volume_count;

const int VOLUME_STRIDE = 7;

struct Volume {
    vec3 centre, half_size;
    mat3 axes;
    vec3 trace_min, trace_max;
    float falloff, intensity;
    bool ball;
    bool marched;       // else it is looked up by direction, corrected against its box if it has one
    bool boxed;
    bool ends_nest;     // the probes after it are less deeply nested
};

Volume volume_fetch(int index)
{
    int at = index * VOLUME_STRIDE;
    vec4 centre = texelFetch(probe_volumes, at), half_size = texelFetch(probe_volumes, at + 1);
    vec4 x = texelFetch(probe_volumes, at + 2), y = texelFetch(probe_volumes, at + 3);
    vec4 z = texelFetch(probe_volumes, at + 4), trace_min = texelFetch(probe_volumes, at + 5);
    return Volume(centre.xyz, half_size.xyz, mat3(x.xyz, y.xyz, z.xyz), trace_min.xyz,
                  texelFetch(probe_volumes, at + 6).xyz, centre.w, half_size.w, x.w > 0.0, y.w > 0.0,
                  trace_min.w > 0.0, z.w > 0.0);
}

// x: 1 inside, fading to 0 over the falloff. y: its claim against probes that overlap it, greatest at its centre.
vec2 volume_influence(Volume v, vec3 point)
{
    vec3 local = abs((point - v.centre) * v.axes);
    local = v.ball ? vec3(length(local), 0.0, 0.0) : local;
    float slack = 1e-4 * greatest(v.half_size);
    float outside = max(length(max(local - v.half_size, 0.0)) - slack, 0.0);
    float influence = 1.0 - smoothstep(0.0, v.falloff + slack, outside);
    vec3 inward = max(1.0 - local / (v.half_size + v.falloff + 3.0 * slack), 1e-5);
    return vec2(influence, influence * inward.x * inward.y * inward.z);
}

// Where a ray leaves the parallax box.
vec3 volume_exit(Volume v, vec3 origin, vec3 direction)
{
    vec3 o = (origin - v.centre) * v.axes, d = direction * v.axes;
    vec3 wall = mix(v.trace_min, v.trace_max, greaterThan(d, vec3(0.0)));
    vec3 reach = mix((wall - o) / d, vec3(HUGE), lessThan(abs(d), vec3(1e-9)));
    return origin + direction * max(-greatest(-reach), 0.0);
}

#endif
