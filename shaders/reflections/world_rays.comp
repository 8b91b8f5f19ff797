#version 450
// variants: SHADOW_RAYS MAPS SCREENS SUNS TRANSLUCENT_SHADOWS BOXES CULLED TRANSLUCENT BVH_NEEDS=7 LOBES GLASS TINTS REFRACTION
// The tier of world-space rays. It answers what the screen was not sure of, and follows each path to its end.

#extension GL_ARB_shader_group_vote : require
#define COMPACT_RUNS
#include "lib/tiles.glsl"
#include "resources/ray_results.glsl"
#include "resources/world_path.glsl"

uniform sampler2D gbuffer_ambient;
uniform writeonly image2D out_light;
uniform writeonly uimage2D out_rest;

const int MOST_HITS = 6;

struct Traced {
    vec3 light;
    Hit first;
    float at;      // of the first hit
    float escaped; // the weight with which the first ray reaches the later tiers
};

// `importance` is about how much of the pixel's light the ray stands for: a faint
// path ends sooner.
Traced path_trace(Path p, vec3 random, float importance, vec3 ambient)
{
    Traced t = Traced(vec3(0.0), NO_HIT, HUGE, 0.0);
    int hits = 0, left = MOST_HITS + MOST_SHEETS;
    do {
        Path before = p;
        Step step = path_step(p, hits + 1 >= MOST_HITS || (hits > 0 && greatest(p.throughput) * importance < 1.0), ambient, random);
        bool sent = greatest(before.throughput) > 0.0, missed = step.distance >= HUGE;
        float escaping = missed && hits == 0 ? min(-greatest(-before.throughput), 1.0) : 0.0;
        t.escaped += sent ? escaping : 0.0;
        t.light += !sent ? vec3(0.0) : missed ? (before.throughput - escaping) * sky_for(before.ray) : step.light;
        if (sent && hits == 0 && !missed && !step.passed)
            t = Traced(t.light, step.hit, step.distance, t.escaped);
        hits += int(!step.passed && (!step.refracted || hits == 0));
    } while (--left > 0 && anyInvocationARB(greatest(p.throughput) > 0.0));
    return t;
}

void main()
{
    ivec2 pixel;
    if (!grid_pixel(pixel))
        return;
    Surface s = surface_at(pixel);
    ivec2 sender = pixel;
    RayResult screen = borrow_ray_result(s, sender);
    vec3 random = vec3(ray_random(pixel, ray_index, 1u), ray_random(pixel, ray_index, 4u).x);

    // A hit that the screen half trusts is taken by that chance. One that a path goes on from is found again, exactly.
    Path p = pixel_path(s, pixel);
    bool sure = !screen.guessed && result_trust > 0.0 && screen.seen > screen.distance - screen_margin(p.ray, screen) &&
                fract(random.z * 3.0) < screen.confidence && greatest(screen.hit.onward) == 0.0;
#ifdef GLASS
    // The screen shows no glass. Only a refracted ray is known to meet none.
    sure = sure && s.material.refracted && !path_is(p, VEILED);
#endif
    p.throughput = vec3(sends_ray(s) && !sure && (!s.material.refracted || greatest(p.throughput) > 0.0));
    Albedo albedo = material_albedo(s.material, dot(s.normal, toward_eye(s.position)));
    Traced t = path_trace(p, random, 16.0 * luminance(albedo.single) / max(luminance(albedo_sum(albedo)), 0.1),
                          texelFetch(gbuffer_ambient, pixel, 0).rgb);

    float found = 1.0 - t.escaped;
    RayResult result = RayResult(t.first, min(t.at, 0.5 * HUGE), found, false, t.escaped > 0.0 ? 0.0 : HUGE, 1.0);
    // Tinted glass leaves some of the sky's light here even where the later tiers keep all their weight.
    result.confidence = found > 0.0 || t.light != vec3(0.0) ? max(round(found * 127.0), 1.0) / 127.0 : 0.0;
    if (sure)
        result = RayResult(screen.hit, screen.distance, 1.0, false, HUGE, 0.0);
    result.hit.light = sure ? screen.hit.light : t.light / max(result.confidence, 1e-3);
    imageStore(out_light, pixel, vec4(result.hit.light, result.distance));
    imageStore(out_rest, pixel, pack_ray_result(result));
}
