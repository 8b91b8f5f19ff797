// Punctual lights and their shadows. renderer/passes/lighting.c and shadows.c fill these tables.
#ifndef LIB_LIGHTS
#define LIB_LIGHTS

#include "lib/cube.glsl"
#include "lib/gbuffer.glsl"

uniform int light_count;
uniform samplerBuffer light_table;
// For each light: where its views start, how many are fitted, whether a cube follows them.
// For each view: four rows that give atlas texels; its square; the width of its texel.
uniform samplerBuffer shadow_table;
uniform sampler2D shadow_atlas;

const int SHADOW_STRIDE = 6;

struct Light {
    vec3 direction; // toward it
    vec3 irradiance;
    float angular_radius;
    int first_view, fitted_views;
    bool cube;
};

// Cones and ranges fade as in KHR_lights_punctual.
Light light_at(int index, Surface s)
{
    vec4 place = texelFetch(light_table, index * 4);         // w = 0: the direction toward it
    vec4 power = texelFetch(light_table, index * 4 + 1);     // intensity, 1 / range
    vec4 cone = texelFetch(light_table, index * 4 + 2);      // axis times scale, offset
    float angular_radius = texelFetch(light_table, index * 4 + 3).x;
    vec4 shadow = texelFetch(shadow_table, index);
    vec3 offset = place.xyz - s.position * place.w;
    float squared = max(dot(offset, offset), square(0.01 * s.footprint) * place.w);
    vec3 direction = offset * inversesqrt(squared);
    float fade = square(saturate(cone.w - dot(cone.xyz, direction))) *
                 saturate(1.0 - square(squared * power.w * power.w));
    return Light(direction, power.rgb * (fade / squared), angular_radius, int(shadow.x), int(shadow.y), shadow.z > 0.0);
}

mat4 shadow_rows(int at)
{
    return mat4(texelFetch(shadow_table, at), texelFetch(shadow_table, at + 1), texelFetch(shadow_table, at + 2),
                texelFetch(shadow_table, at + 3));
}

bool inside_square(vec2 at, vec4 edges, float margin)
{
    return all(greaterThan(at, edges.xy + margin)) && all(lessThan(at, edges.zw - margin));
}

// The share of the four texels around `at` that hold nothing nearer to the light.
float shadow_test(vec3 at)
{
    vec2 corner = floor(at.xy - 0.5), blend = at.xy - 0.5 - corner;
    vec4 lit = step(textureGather(shadow_atlas, (corner + 1.0) / vec2(textureSize(shadow_atlas, 0))), vec4(at.z));
    return mix(mix(lit.w, lit.z, blend.x), mix(lit.x, lit.y, blend.x), blend.y);
}

float light_visibility(Light light, Surface s)
{
    // The finest view that holds the point.
    int i = 0, count = light.fitted_views + int(light.cube), view = 0;
    mat4 rows = mat4(0.0);
    vec4 at = vec4(0.0);
    for (; i < count; i++) {
        view = light.first_view + (i < light.fitted_views ? i : i + cube_face(-light.direction)) * SHADOW_STRIDE;
        rows = shadow_rows(view);
        at = vec4(s.position, 1.0) * rows;
        if (at.w > 0.0 && inside_square(at.xy / at.w, texelFetch(shadow_table, view + 4), 3.0))
            break;
    }
    if (i == count)
        return 1.0;
    // Lifted by the width of the filter, a flat surface clears all four texels: there is no bias to set.
    float texel = texelFetch(shadow_table, view + 5).x * at.w;
    float slope = length(cross(s.face, light.direction));
    at += vec4(s.face * (1.5 * slope + 0.1) + light.direction * 0.3, 0.0) * texel * rows;
    return shadow_test(vec3(at.xy / at.w, max(at.z / at.w, 0.0)));
}

#endif
