#version 450
// variants: SHADOW_RAYS MAPS SCREENS SUNS TRANSLUCENT_SHADOWS BOXES CULLED TRANSLUCENT BVH_NEEDS=7 LOBES GLASS TINTS REFRACTION
// Follows each ray that world_occlusion.comp found blocked to the end of its path. Eight threads share the rays of a tile,
// and each starts its next as soon as a path ends, so that lanes stay busy.

#extension GL_ARB_shader_group_vote : require
#include "lib/tiles.glsl"
#include "resources/ray_results.glsl"
#include "resources/world_path.glsl"

uniform sampler2D gbuffer_ambient;
uniform usampler2D blocked_pixels;
uniform writeonly image2D out_light;
uniform writeonly uimage2D out_rest;

const int MOST_HITS = 6, TILE_THREADS = 8;

struct Traced {
    vec3 light;
    Hit first;
    float at;      // of the first hit
    float escaped; // the weight with which the first ray reaches the later tiers
    int hits, steps;
};

// A faint path ends sooner: `importance` is about how much of the pixel's light the ray stands for.
void trace_step(inout Traced t, inout Path p, inout vec3 random, float importance, vec3 ambient)
{
    Path before = p;
    Step step = path_step(p, t.hits + 1 >= MOST_HITS || (t.hits > 0 && greatest(p.throughput) * importance < 1.0), ambient, random);
    bool missed = step.distance >= HUGE;
    float escaping = missed && t.hits == 0 ? min(-greatest(-before.throughput), 1.0) : 0.0;
    t.escaped += escaping;
    t.light += missed ? (before.throughput - escaping) * sky_for(before.ray) : step.light;
    if (t.hits == 0 && !missed && !step.passed) {
        t.first = step.hit;
        t.at = step.distance;
    }
    t.hits += int(!step.passed && (!step.refracted || t.hits == 0));
    t.steps = greatest(p.throughput) > 0.0 && t.steps + 1 < MOST_HITS + MOST_SHEETS ? t.steps + 1 : 0;
}

void store(ivec2 pixel, Traced t)
{
    float found = 1.0 - t.escaped;
    RayResult result = RayResult(t.first, min(t.at, 0.5 * HUGE), found, false, t.escaped > 0.0 ? 0.0 : HUGE, 1.0);
    // Tinted glass leaves some of the sky's light here even where the later tiers keep all their weight.
    result.confidence = found > 0.0 || t.light != vec3(0.0) ? max(round(found * 127.0), 1.0) / 127.0 : 0.0;
    imageStore(out_light, pixel, vec4(t.light / max(result.confidence, 1e-3), result.distance));
    imageStore(out_rest, pixel, pack_ray_result(result));
}

uint without_lowest(uint bits, int count)
{
    for (int i = 0; i < TILE_THREADS; i++)
        bits &= i < count ? bits - 1u : bits;
    return bits;
}

void main()
{
    ivec2 place;
    grid_pixel(place);
    ivec2 tile = place / TILE;
    bool listed = all(lessThan(tile * TILE, size));
    uint waiting = without_lowest(listed ? texelFetch(blocked_pixels, tile, 0).x : 0u, int(gl_LocalInvocationIndex) % TILE_THREADS);

    const Traced NOTHING = Traced(vec3(0.0), NO_HIT, HUGE, 0.0, 0, 0);
    Traced t = NOTHING;
    Path p = path_along(Ray(vec3(0.0), vec3(1.0), HUGE, 0.0, 0.0, 0.0), 0u);
    vec3 random = vec3(0.0);
    float importance = 0.0;
    do {
        int bit = max(findLSB(waiting), 0);
        ivec2 pixel = listed ? tile * TILE + ivec2(bit / TILE.y, bit % TILE.y) : ivec2(0);
        if (t.steps == 0) {
            Surface s = surface_at(pixel);
            Albedo albedo = material_albedo(s.material, dot(s.normal, toward_eye(s.position)));
            importance = 16.0 * luminance(albedo.single) / max(luminance(albedo_sum(albedo)), 0.1);
            random = vec3(ray_random(pixel, ray_index, 1u), ray_random(pixel, ray_index, 4u).x);
            p = pixel_path(s, pixel);
            p.throughput = vec3(waiting != 0u);
            t = NOTHING;
        }
        trace_step(t, p, random, importance, texelFetch(gbuffer_ambient, pixel, 0).rgb);
        if (t.steps == 0 && waiting != 0u) {
            store(pixel, t);
            waiting = without_lowest(waiting, TILE_THREADS);
        }
    } while (anyInvocationARB(waiting != 0u));
}
