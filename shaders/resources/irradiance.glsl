// Diffuse light as gathered at a sparse set of points: textures of means over each point's rays.
//
//   sky      the sky's light where rays reached it; the luminance that all rays would have had from it
//   bounce   the light of surfaces; the share of the screen or, if they are on, of world-space rays
//   moments  the share of probes; half the difference in luminance between the even and the odd rays, which measures the
//            noise; how near the hits are; and half the difference in that
//   screens  with SCREENS, their direct light; its luminance for the specular lobe of a rough surface
//
// The sky's exact irradiance is known, so rays only estimate the part of it that is not blocked. In the open, that
// leaves no noise at all.

#include "lib/gbuffer.glsl"
#include "gpu_scene/sky.glsl"

uniform sampler2D mean_screens;

uniform ivec2 point_square; // the points are those of one view, or of probes side by side in squares of this size

// The first and last point of the square that holds a place.
ivec4 points_around(vec2 at)
{
    ivec2 first = ivec2(at / vec2(point_square)) * point_square;
    return ivec4(first, first + point_square - 1);
}

struct Gathered {
    vec4 sky, bounce, moments;
};

const Gathered NOTHING_GATHERED = Gathered(vec4(0.0), vec4(0.0), vec4(0.0));

// A hit counts as near within about so many points. Light changes quickly there.
const float NEAR_POINTS = 12.0;

// How far the light at a point is that of the open sky.
float openness(float light, float sky)
{
    return square(saturate(min(light, sky) / (max(light, sky) + TINY)));
}

// Adds ray `number`. `sky` is the weight with which it found `skylight`, and `points` how many points far it went.
// As far as the point is `open`, the sky's own variation makes no noise.
void gathered_add(inout Gathered sums, uint number, vec3 light, vec3 skylight, float sky, vec2 shares, float points, float open)
{
    float side = (number & 1u) == 0u ? 1.0 : -1.0, nearness = 1.0 / (1.0 + square(min(points, 1e6) / NEAR_POINTS));
    sums.sky += vec4(skylight * sky, luminance(skylight));
    sums.bounce += vec4(light, shares.x);
    sums.moments += vec4(shares.y, side * clamp(luminance(light + skylight * (sky - open)), -1e12, 1e12), nearness, side * nearness);
}

// Adds to the light that ray `number` has found.
void gathered_correct(inout Gathered sums, uint number, vec3 light)
{
    sums.bounce.rgb += light;
    sums.moments.y += ((number & 1u) == 0u ? 1.0 : -1.0) * clamp(luminance(light), -1e12, 1e12);
}

vec3 gathered_ambient(vec4 sky, vec3 bounce, vec3 normal)
{
    vec3 exact = sky_ambient(normal), reaching = sky.rgb / max(sky.a, TINY);
    float open = luminance(reaching);
    return max(bounce + mix(reaching * luminance(exact), open * exact, saturate(square(square(open)))), 0.0);
}

// How strongly a surface shows screens to the rays that hit it, which take one ambient light for all of its albedo.
float screen_strength(Surface s)
{
    return mix(s.screen_strengths.y, s.screen_strengths.x, s.material.metallic);
}

// 1 for two points on one flat surface, falling as either leaves the other's plane or turns away. It has no scale.
float surface_likeness(vec4 position, vec3 normal, vec4 other_position, vec3 other_normal)
{
    vec3 offset = other_position.xyz - position.xyz;
    float lift = square(dot(offset, normal)) / (dot(offset, offset) + square(0.5 * position.w) + TINY);
    float turn = 1.0 - dot(normal, other_normal);
    return other_position.w > 0.0 ? exp2(-40.0 * lift - 30.0 * turn) : 0.0;
}
