#version 450
// variants: BVH_NEEDS=7 LOBES GLASS REFRACTION
// Begins the tier of world-space rays. It answers the rays that the screen is sure of and those that meet nothing, and
// leaves the rest to world_rays.comp, as a bit for each pixel of a tile.

#define COMPACT_RUNS
#include "lib/tiles.glsl"
#include "resources/ray_results.glsl"
#include "gpu_scene/bvh.glsl"

uniform writeonly image2D out_light, out_marks;
uniform writeonly uimage2D out_rest;
layout(r32ui) uniform uimage2D blocked_pixels;
layout(rgba8) uniform image2D screened; // as in `ray_batch`
uniform bool marks_screened, only_screened;

void main()
{
    ivec2 pixel;
    if (!grid_pixel(pixel))
        return;
    Surface s = surface_at(pixel);
    ivec2 sender = pixel;
    RayResult screen = borrow_ray_result(s, sender);

    // A hit that the screen half trusts is taken by that chance. One that a path goes on from is found again, exactly.
    Path p = pixel_path(s, pixel);
    bool sure = !screen.guessed && result_trust > 0.0 && screen.seen > screen.distance - screen_margin(p.ray, screen) &&
                fract(ray_random(pixel, ray_index, 4u).x * 3.0) < screen.confidence && greatest(screen.hit.onward) == 0.0;
#ifdef GLASS
    // The screen shows no glass. Only a refracted ray is known to meet none.
    sure = sure && s.material.refracted && !path_is(p, VEILED);
#endif
    sure = sure && (!only_screened || imageLoad(screened, pixel / TILE).x > 0.0);
    if (sure && marks_screened)
        imageStore(screened, pixel / TILE, vec4(1.0));
    bool sent = sends_ray(s) && !sure && (!s.material.refracted || greatest(p.throughput) > 0.0);
    float reach = sent && !path_is(p, ESCAPES) ? HUGE : 0.0;
    bool blocked = reach > 0.0 && bvh_transmittance(p.ray.origin, p.ray.direction, reach, path_is(p, THROUGH) ? 0u : RAY_IN_REFLECTIONS, 0u).x < 1.0;

    RayResult result = RayResult(NO_HIT, 0.5 * HUGE, float(!sent), false, sent ? 0.0 : HUGE, 1.0);
    if (sure)
        result = RayResult(screen.hit, screen.distance, 1.0, false, HUGE, 0.0);
    imageStore(out_light, pixel, vec4(result.hit.light, result.distance));
    imageStore(out_rest, pixel, pack_ray_result(result));
    if (blocked) {
        imageAtomicOr(blocked_pixels, pixel / TILE, 1u << (pixel.x & 7) * TILE.y + (pixel.y & 3));
        imageStore(out_marks, pixel / TILE, vec4(1.0));
    }
}
