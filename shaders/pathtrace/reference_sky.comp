#version 450
// variants: SKIES_APART
// Draws the candidates of renderer/techniques/pathtrace/sky_pool.c by the sky's brightness. They are listed along a Z-order
// curve, so that neighbours in the list are near in the sky.

#define SKY_MAP
#include "lib/grid.glsl"
#include "pathtrace/sky_shares.glsl"
#include "tables/paths.h"

uniform uint seed, span;
uniform writeonly image2D out_points;

void main()
{
    ivec2 cell;
    if (!grid_pixel(cell))
        return;
    // Each square of a grid holds one of these points.
    vec2 random = sobol(span * uint(SKY_CANDIDATE_SIDE * SKY_CANDIDATE_SIDE) + z_order(cell), hash(seed));
    int place = int(z_order(ivec2(random * float(SKY_CANDIDATE_SIDE))));
    vec3 direction;
    SkyLight sky = sky_draw(random, direction);
    float solid_angle = sky.density > 0.0 ? 1.0 / sky.density : 0.0;
    float worth = luminance(max(sky.diffuse, 0.0) + max(sky.specular, 0.0)) * solid_angle * sky_peak_share(sky.density);
    ivec2 at = ivec2(place % SKY_CANDIDATE_SIDE * SKY_POINT_TEXELS, place / SKY_CANDIDATE_SIDE);
    imageStore(out_points, at, vec4(direction, sky.density));
    imageStore(out_points, at + ivec2(1, 0), vec4(sky.diffuse, solid_angle));
    imageStore(out_points, at + ivec2(2, 0), vec4(sky.specular, worth < HUGE ? worth : 0.0));
}
