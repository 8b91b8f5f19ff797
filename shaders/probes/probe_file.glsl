// A probe's surfaces as the plain quantities that an exported file holds, four channels to a group.
// renderer/techniques/probes/probe_file.c names the channels, in this order.

#include "lighting/direct_light.glsl"

const int PROBE_FILE_GROUPS = 9;

struct Stored {
    Surface surface;
    vec4 plane;
    DirectLight direct;
    vec3 ambient;
};

// Group 0 is the picture and its distances, which a loaded probe does not need.
vec4 stored_group(Stored p, int group)
{
    Surface s = p.surface;
    vec4 groups[PROBE_FILE_GROUPS] = vec4[](
        vec4(0.0), p.plane, vec4(s.normal, s.material.roughness), vec4(s.material.color, s.material.metallic),
        vec4(s.material.f0, s.material.f90), vec4(s.emission, s.material.lit), vec4(p.direct.irradiance, p.direct.share),
        vec4(p.direct.direction, p.direct.sun), vec4(p.ambient, s.occlusion));
    return groups[group];
}

Stored stored_from(vec4 g[PROBE_FILE_GROUPS])
{
    Surface s;
    s.normal = s.smooth_normal = unit(g[2].xyz);
    s.face = -unit(g[1].xyz);
    s.material = Material(g[3].rgb, g[2].w, g[3].w, g[4].rgb, g[4].w, 0.0, g[5].w > 0.0, 0.0, false, NO_LOBES);
    s.alpha = s.footprint = 1.0;
    s.bulge = 0.0;
    s.occlusion = g[8].w;
    s.emission = max(g[5].rgb, 0.0);
    s.screen_strengths = vec2(1.0);
    s.object_id = 1u;
    s.flags = SURFACE_IN_REFLECTIONS;
    return Stored(s, g[1], DirectLight(max(g[6].rgb, 0.0), unit(g[7].xyz), saturate(g[6].w), g[7].w > 0.0), max(g[8].rgb, 0.0));
}
