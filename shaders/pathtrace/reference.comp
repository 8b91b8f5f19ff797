#version 450
// variants: BVH_NEEDS=7 MAPS LIGHTS CULLED BOXES SKY_MAP SKIES_APART EMITTERS SCREENS TRANSLUCENT GLASS REFRACTION LOBES COATS FLAGGED CATCHERS UNLIT DEFOCUSED PANORAMA
// Traces the paths of a tile's pixels for a number of steps, and adds their light to the sums. A pixel starts its next
// path as soon as one ends, so that lanes stay busy, and a path under way waits in `paths` for the next dispatch.

#if defined(GLASS) && !defined(TINTS)
#define TINTS
#endif
#include "pathtrace/integrator.glsl"
#include "lib/grid.glsl"
#include "lib/view.glsl"

uniform ivec2 corner;
uniform uint first_sample, end_sample;
uniform int steps;
uniform bool resumed;
uniform float near;

layout(rgba32f) uniform image2D paths; // five texels each
layout(rgba32f) uniform image2D sum_color, sum_odd, sum_reflection, sum_cover, sum_caught, sum_unlit;
uniform writeonly image2D out_unfinished;

Sample sample_load(ivec2 at)
{
    vec4 a = imageLoad(paths, at), b = imageLoad(paths, at + ivec2(1, 0));
    vec4 c = imageLoad(paths, at + ivec2(2, 0)), d = imageLoad(paths, at + ivec2(3, 0));
    uvec4 e = uvec4(imageLoad(paths, at + ivec2(4, 0)));
    Path p = Path(Ray(a.xyz, b.xyz, a.w, 0.0, 0.0, 0.0), c.rgb, b.w, e.x, e.y | e.z << 16);
    return Sample(p, c.w, d.x, d.y, resumed ? uint(d.z) : first_sample, resumed ? uint(d.w) : 0u);
}

void sample_store(ivec2 at, Sample s)
{
    imageStore(paths, at, vec4(s.path.ray.origin, s.path.ray.pdf));
    imageStore(paths, at + ivec2(1, 0), vec4(s.path.ray.direction, s.path.travelled));
    imageStore(paths, at + ivec2(2, 0), vec4(s.path.throughput, s.reflected));
    imageStore(paths, at + ivec2(3, 0), vec4(s.screen_strength, s.unseen, s.number, s.depth));
    imageStore(paths, at + ivec2(4, 0), vec4(s.path.traits, s.path.media & 0xffffu, s.path.media >> 16, 0.0));
}

Sample sample_begin(Sample last, ivec2 pixel)
{
    vec2 at = vec2(pixel) + sample_random(last, FOR_PIXEL);
    vec3 direction = view_direction(at), origin = view_origin(at);
#ifdef DEFOCUSED
    vec3 offset = lens_offset(sample_random(last, FOR_LENS));
    origin += offset;
    direction -= offset / view_lens.y;
#endif
    Ray ray = Ray(origin + near * direction, normalize(direction), HUGE, 0.0, 0.0, 0.0);
    return Sample(path_along(ray, 0u), 0.0, 1.0, 1.0, last.number, 0u);
}

void main()
{
    ivec2 cell;
    if (!grid_pixel(cell))
        return;
    ivec2 pixel = corner + cell;
    path_numbers_begin(pixel);
    catcher_strength = backdrop ? catcher_fade(pixel, imageSize(sum_color)) : 1.0;
    heading = normalize(view_direction(vec2(pixel) + 0.5));
    Sample s = sample_load(cell * ivec2(5, 1));
    for (int i = 0; i < steps && s.number < end_sample; i++) {
        if (s.depth == 0u)
            s = sample_begin(s, pixel);
        sample_step(s);
    }
    sample_store(cell * ivec2(5, 1), s);
    if (s.number < end_sample)
        imageStore(out_unfinished, ivec2(0), vec4(1.0));

    imageStore(sum_color, pixel, imageLoad(sum_color, pixel) + vec4(sums.color, 0.0));
    imageStore(sum_odd, pixel, imageLoad(sum_odd, pixel) + vec4(sums.odd, 0.0));
    imageStore(sum_reflection, pixel, imageLoad(sum_reflection, pixel) + vec4(sums.reflection, 0.0));
    imageStore(sum_cover, pixel, imageLoad(sum_cover, pixel) + sums.cover);
#ifdef UNLIT
    imageStore(sum_unlit, pixel, imageLoad(sum_unlit, pixel) + sums.unlit);
#endif
#ifdef CATCHERS
    imageStore(sum_caught, pixel, imageLoad(sum_caught, pixel) + sums.caught);
#endif
}
