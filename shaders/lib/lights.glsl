// Punctual lights. renderer/passes/lighting.c fills their table.
#ifndef LIB_LIGHTS
#define LIB_LIGHTS

#include "lib/gbuffer.glsl"

uniform int light_count;
uniform samplerBuffer light_table;

struct Light {
    vec3 direction; // toward it
    vec3 irradiance;
    float angular_radius;
    vec2 shares; // of diffuse light and of highlights: the sun of a map for one has none of the other
};

// Cones and ranges fade as in KHR_lights_punctual.
Light light_at(int index, Surface s)
{
    vec4 place = texelFetch(light_table, index * 4);         // w = 0: the direction toward it
    vec4 power = texelFetch(light_table, index * 4 + 1);     // intensity, 1 / range
    vec4 cone = texelFetch(light_table, index * 4 + 2);      // axis times scale, offset
    vec3 rest = texelFetch(light_table, index * 4 + 3).xyz;
    vec3 offset = place.xyz - s.position * place.w;
    float squared = max(dot(offset, offset), square(0.01 * s.footprint) * place.w);
    vec3 direction = offset * inversesqrt(squared);
    float fade = square(saturate(cone.w - dot(cone.xyz, direction))) *
                 saturate(1.0 - square(squared * power.w * power.w));
    return Light(direction, power.rgb * (fade / squared), rest.x, rest.yz);
}

#endif
