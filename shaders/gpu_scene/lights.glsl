// Punctual lights, and with BOXES box lights. renderer/techniques/direct/lighting.c fills their table.
#ifndef LIB_LIGHTS
#define LIB_LIGHTS

#include "lib/gbuffer.glsl"
#include "gpu_scene/light_grid.glsl"

uniform samplerBuffer light_table;

const int LIGHT_STRIDE = 7;

struct Light {
    vec3 direction; // toward it
    vec3 irradiance;
    float angular_radius;
    vec2 shares; // of diffuse light and of highlights: the sun of a map for one has none of the other
};

// Where a light is in the tables of lights and shadows. Those of type `points` all share the last row.
int light_row(int index)
{
    return min(index, light_count);
}

// Makes a light parallel and cuts it to its box, if it has one. `offset` runs from the surface to the light.
Light light_in_box(Light light, int row, vec3 offset, vec3 lux, float slack)
{
    // Each is an axis, and half the length along it.
    vec4 across = texelFetch(light_table, row + 4), upward = texelFetch(light_table, row + 5);
    vec4 along = texelFetch(light_table, row + 6);
    vec3 local = -offset * mat3(across.xyz, upward.xyz, along.xyz);
    bool inside = abs(local.x) <= across.w && abs(local.y) <= upward.w && local.z >= -slack && local.z <= 2.0 * along.w + slack;
    return along.w > 0.0 ? Light(-along.xyz, inside ? lux : vec3(0.0), 0.0, light.shares) : light;
}

// Cones and ranges fade as in KHR_lights_punctual.
Light light_at(int index, Surface s)
{
    int row = light_row(index) * LIGHT_STRIDE;
#ifdef CULLED
    vec4 place = texelFetch(light_sources, index * 2), power = texelFetch(light_sources, index * 2 + 1);
#else
    vec4 place = texelFetch(light_table, row), power = texelFetch(light_table, row + 1); // intensity, 1 / range
#endif
    vec4 cone = texelFetch(light_table, row + 2); // axis times scale, offset
    vec4 rest = texelFetch(light_table, row + 3); // w = 0: the place is the direction toward it
    vec3 offset = place.xyz - s.position * rest.w;
    float squared = max(dot(offset, offset), square(0.01 * s.footprint) * rest.w);
    vec3 direction = offset * inversesqrt(squared);
    float fade = square(saturate(cone.w - dot(cone.xyz, direction))) *
                 saturate(1.0 - square(squared * power.w * power.w));
    Light light = Light(direction, power.rgb * (fade / squared), rest.x, rest.yz);
#ifdef BOXES
    light = light_in_box(light, row, offset, power.rgb, 0.01 * s.footprint);
#endif
    return light;
}

#endif
