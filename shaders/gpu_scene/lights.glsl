// Punctual lights, and with BOXES box lights. renderer/gpu_scene/lights.c fills their table.

#include "gpu_scene/light_grid.glsl"
#include "lib/gbuffer.glsl"

ROW(LightRow, light_read, LIGHT_ROW)

uniform usamplerBuffer light_table;

struct Light {
    vec3 direction; // toward it
    float distance;
    vec3 irradiance;
    float angular_radius;
    vec2 shares; // of diffuse light and of highlights: the sun of a map for one has none of the other
    bool shadows;
};

// Where a light is in the tables of lights and shadows. Those of type `points` all share the last row.
int light_row(int index)
{
    return min(index, light_count);
}

// Makes a light parallel and cuts it to its box, if it has one. `offset` runs from the surface to the light.
Light light_in_box(Light light, LightRow box, vec3 offset, vec3 lux, float slack)
{
    vec3 local = -offset * mat3(box.across.xyz, box.upward.xyz, box.along.xyz);
    bool inside = abs(local.x) <= box.across.w && abs(local.y) <= box.upward.w && local.z >= -slack && local.z <= 2.0 * box.along.w + slack;
    return box.along.w > 0.0 ? Light(-box.along.xyz, local.z, inside ? lux : vec3(0.0), 0.0, light.shares, light.shadows) : light;
}

// Cones and ranges fade as in KHR_lights_punctual.
Light light_at(int index, Surface s)
{
    LightSource source = light_source(index);
    LightRow row = light_read(light_table, light_row(index) * ROW_TEXELS(LIGHT_ROW));
    vec3 offset = source.position - s.position * row.local;
    float squared = max(dot(offset, offset), square(0.01 * s.footprint) * row.local);
    vec3 direction = offset * inversesqrt(squared);
    float fade = square(saturate(row.cone.w - dot(row.cone.xyz, direction))) *
                 saturate(1.0 - square(squared * source.inverse_range * source.inverse_range));
    Light light = Light(direction, row.local > 0.0 ? length(offset) : HUGE, source.intensity * (fade / squared), row.angular_radius,
                        row.shares, row.shadows != 0u);
#ifdef BOXES
    light = light_in_box(light, row, offset, source.intensity, 0.01 * s.footprint);
#endif
    return light;
}
