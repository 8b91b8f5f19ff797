// The global environment.

#include "lib/math.glsl"

uniform sampler2D sky_map;         // as given
uniform samplerCube sky_levels;     // without its suns, which are lights
uniform samplerCube sky_irradiance; // the same, over pi
uniform vec2 sky_turn;              // cosine and sine of its rotation
uniform float sky_intensity;
uniform float sky_texel_angle; // steradians, of sky_levels

vec3 sky_direction(vec3 d)
{
    return vec3(sky_turn.x * d.x - sky_turn.y * d.z, d.y, sky_turn.y * d.x + sky_turn.x * d.z);
}

vec2 equirectangular(vec3 d)
{
    return vec2(atan(d.z, d.x == 0.0 ? 1e-9 : d.x) / (2.0 * PI) + 0.5, atan(max(length(d.xz), 1e-9), d.y) / PI);
}

vec3 sky_sharp(vec3 direction)
{
    return textureLod(sky_map, equirectangular(sky_direction(direction)), 0.0).rgb * sky_intensity;
}

// Averaged over a cone of `solid_angle` (filtered importance sampling, Krivanek and Colbert 2008).
vec3 sky_blurred(vec3 direction, float solid_angle)
{
    float level = 0.5 * log2(max(solid_angle / sky_texel_angle, 1.0));
    return textureLod(sky_levels, sky_direction(direction), level).rgb * sky_intensity;
}

vec3 sky_ambient(vec3 normal)
{
    return textureLod(sky_irradiance, sky_direction(normal), 0.0).rgb * sky_intensity;
}

// How far a surface sees the suns as discs in the map, and not as the highlights of lights. Any rougher, and stray rays
// that hit a sun would sparkle.
float sky_sharpness(float roughness)
{
    return 1.0 - smoothstep(0.03, 0.05, roughness);
}
