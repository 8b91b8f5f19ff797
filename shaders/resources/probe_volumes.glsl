// The influence of the scene's own probes. renderer/techniques/probes/probes.c fills the table, deepest first.

#include "lib/math.glsl"
#include "lib/row.glsl"
#include "tables/lights.h"

ROW(Volume, volume_read, VOLUME_ROW)

uniform usamplerBuffer probe_volumes;
uniform int probe_volume_count;

Volume volume_fetch(int index)
{
    return volume_read(probe_volumes, index * ROW_TEXELS(VOLUME_ROW));
}

// x: 1 inside, fading to 0 over the falloff. y: its claim against probes that overlap it, greatest at its centre.
vec2 volume_influence(Volume v, vec3 point)
{
    vec3 local = abs((point - v.centre) * mat3(v.axis_x, v.axis_y, v.axis_z));
    local = v.ball != 0u ? vec3(length(local), 0.0, 0.0) : local;
    float slack = 1e-4 * greatest(v.half_size);
    float outside = max(length(max(local - v.half_size, 0.0)) - slack, 0.0);
    float influence = 1.0 - smoothstep(0.0, v.falloff + slack, outside);
    vec3 inward = max(1.0 - local / (v.half_size + v.falloff + 3.0 * slack), 1e-5);
    return vec2(influence, influence * inward.x * inward.y * inward.z);
}

// Where a ray leaves the parallax box.
vec3 volume_exit(Volume v, vec3 origin, vec3 direction)
{
    vec3 o = (origin - v.centre) * mat3(v.axis_x, v.axis_y, v.axis_z), d = direction * mat3(v.axis_x, v.axis_y, v.axis_z);
    vec3 wall = mix(v.trace_min, v.trace_max, greaterThan(d, vec3(0.0)));
    vec3 reach = mix((wall - o) / d, vec3(HUGE), lessThan(abs(d), vec3(1e-9)));
    return origin + direction * max(-greatest(-reach), 0.0);
}
