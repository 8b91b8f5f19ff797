#version 450
// variants: BVH_NEEDS=7 MAPS LIGHTS CULLED BOXES SKY_MAP SKIES_APART EMITTERS SCREENS TRANSLUCENT GLASS COATS FLAGGED CATCHERS
// Traces the paths of a tile's pixels for a number of steps, and adds their light to the sums. A pixel starts its next
// path as soon as one ends, so that lanes stay busy, and a path under way waits in `paths` for the next dispatch.

#include "pathtrace/integrator.glsl"
#include "lib/grid.glsl"
#include "lib/view.glsl"

uniform ivec2 corner;
uniform uint first_sample, end_sample;
uniform int steps;
uniform bool resumed;
uniform float near;

layout(rgba32f) uniform image2D paths; // four texels each
layout(rgba32f) uniform image2D sum_color, sum_odd, sum_reflection, sum_cover, sum_caught;
uniform writeonly image2D out_unfinished;

Path path_load(ivec2 at)
{
    vec4 a = imageLoad(paths, at), b = imageLoad(paths, at + ivec2(1, 0));
    vec4 c = imageLoad(paths, at + ivec2(2, 0)), d = imageLoad(paths, at + ivec2(3, 0));
    uint number = resumed ? uint(d.z) : first_sample, marks = resumed ? uint(d.w) : 0u;
    return Path(a.xyz, b.xyz, c.rgb, a.w, b.w, c.w, d.x, d.y, number, marks >> TRAIT_BITS, marks & ((1u << TRAIT_BITS) - 1u));
}

void path_store(ivec2 at, Path p)
{
    imageStore(paths, at, vec4(p.origin, p.density));
    imageStore(paths, at + ivec2(1, 0), vec4(p.direction, p.travelled));
    imageStore(paths, at + ivec2(2, 0), vec4(p.weight, p.reflected));
    imageStore(paths, at + ivec2(3, 0), vec4(p.screen_strength, p.unseen, p.number, p.depth << TRAIT_BITS | p.traits));
}

Path path_begin(Path last, ivec2 pixel)
{
    vec2 at = vec2(pixel) + path_random(last, FOR_PIXEL);
    vec3 direction = view_direction(at);
    return Path(view_origin(at) + near * direction, normalize(direction), vec3(1.0), HUGE, 0.0, 0.0, 1.0, 1.0, last.number, 0u, 0u);
}

void main()
{
    ivec2 cell;
    if (!grid_pixel(cell))
        return;
    ivec2 pixel = corner + cell;
    path_numbers_begin(pixel);
    Path p = path_load(cell * ivec2(4, 1));
    for (int i = 0; i < steps && p.number < end_sample; i++) {
        if (p.depth == 0u)
            p = path_begin(p, pixel);
        path_step(p);
    }
    path_store(cell * ivec2(4, 1), p);
    if (p.number < end_sample)
        imageStore(out_unfinished, ivec2(0), vec4(1.0));

    imageStore(sum_color, pixel, imageLoad(sum_color, pixel) + vec4(sums.color, 0.0));
    imageStore(sum_odd, pixel, imageLoad(sum_odd, pixel) + vec4(sums.odd, 0.0));
    imageStore(sum_reflection, pixel, imageLoad(sum_reflection, pixel) + vec4(sums.reflection, 0.0));
    imageStore(sum_cover, pixel, imageLoad(sum_cover, pixel) + sums.cover);
#ifdef CATCHERS
    imageStore(sum_caught, pixel, imageLoad(sum_caught, pixel) + sums.caught);
#endif
}
