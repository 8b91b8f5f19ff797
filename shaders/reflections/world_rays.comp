#version 450
// variants: DIFFUSE MAPS SCREENS SUNS TRANSLUCENT_SHADOWS BOXES CULLED TRANSLUCENT BVH_NEEDS=7
// The tier of world-space rays. It answers what the screen was not sure of, and follows each path to its end.
//
// A hit is lit by the lights themselves, and takes its ambient light from a probe that holds the same surface. Where no
// probe does, the path goes on instead.

#extension GL_ARB_shader_group_vote : require
#define COMPACT_RUNS
#define HIGHLIGHTS
#include "resources/ray_results.glsl"
#include "lib/tiles.glsl"
#include "resources/light_sums.glsl"
#include "resources/probe_march.glsl"
#include "gpu_scene/screens.glsl"
#include "resources/path_intersect.glsl"

layout(rgba32f) uniform readonly image2D probe_ambient;
uniform writeonly image2D out_light;
uniform writeonly uimage2D out_rest;

#ifdef DIFFUSE
const int MOST_HITS = 3;
#else
const int MOST_HITS = 5;
#endif
const int MOST_SHEETS = 16; // blended surfaces on one path

struct Cached {
    ivec2 texel;
    bool exact; // the probe holds this very surface
    bool near;  // or at least one like it
    bool any;   // or else something in that direction, which keeps the sky out of a closed room
};

// A probe blurs ambient light, which shows where a ray has come only a short way.
Cached cache_find(Surface s, float reach)
{
    vec3 lens = probe_lens();
    Cached found = Cached(ivec2(0), false, false, false);
    float best = 0.0;
    for (int i = probe_pool - 1; i >= 0; i--) {
        Probe probe = probe_fetch(i);
        vec3 offset = s.position - probe.centre;
        ivec2 texel = probe_texel(probe, offset, lens);
        vec3 plane = imageLoad(probe_planes, texel).xyz;
        float nearness = inversesqrt(dot(plane, plane) + TINY), squared = dot(offset, offset) + TINY;
        // The stored plane lies `nearness` from the probe, and the point `apart` from that plane.
        float apart = abs(dot(plane, offset) - 1.0) * nearness * inversesqrt(squared), facing = -dot(plane, s.face) * nearness;
        bool exact = apart < 0.005 && facing > 0.95, near = apart < 0.03 && facing > 0.5;
        float score = near ? (exact ? 1e6 : 1e3) * nearness * inversesqrt(squared) / squared : probe.sees_camera ? 1e-6 / squared : 1e-9 / squared;
        if (score > best && !probe.walled_off ) {
            best = score;
            found = Cached(texel, exact && square(min(reach, 1e15)) > 0.02 * squared, near, plane != vec3(0.0));
        }
    }
    found.exact = found.exact && (s.flags & SURFACE_DYNAMIC) == 0u;
    return found;
}

struct Traced {
    Path path;
    vec3 random; // spread evenly
    int hits;    // so far
    vec3 light;
    Hit first;
    float at;      // of the first hit
    float escaped; // the weight with which the first ray reaches the later tiers
};

// What a vertex sends back of the lights' light.
vec3 direct_light(Path p, Vertex v, float onward, float random)
{
    float slices;
    LightWalk walk = light_slice(v.surface.position, v.distance < HUGE, random, slices);
    Bsdf b = highlight_lobe(p.ray, v.surface);
    Sums sums = add_up(v.surface, b, highlight_shares(p.ray, v.surface, onward), walk);
    return (b.diffuse * sums.stored.irradiance / PI + sums.highlights) * slices;
}

// The last hit of a path makes do with the ambient light that it can get.
Traced path_step(Traced t)
{
    Path p = t.path;
    Met met = path_intersect(p, uvec2(RAY_IN_REFLECTIONS, 0u), LAYER_BASE, 1.0);
    Vertex v = met.vertex;
    Surface s = v.surface;
    bool missed = v.distance >= HUGE, last = t.hits + 1 >= MOST_HITS;
    float onward = last ? 0.0 : onward_share(s, -p.ray.direction);
    v.bsdf = bsdf_create(s.material, s.normal, -p.ray.direction, onward, met.presence);
    v.bsdf.diffuse *= s.occlusion;

    vec3 light = (s.emission * emission_share(p.ray, p.travelled + v.distance, s) + direct_light(p, v, onward, t.random.z)) * s.alpha;
    Cached cached = cache_find(s, v.distance);
    if (cached.exact || last) {
        light += v.bsdf.diffuse * (cached.any ? imageLoad(probe_ambient, cached.texel).rgb : sky_ambient(s.normal));
        v.bsdf.diffuse = vec3(0.0);
    }
    bsdf_weigh(v.bsdf, 1.0);
#ifdef SCREENS
    // The screens' own pass has lit the first hit of a path, but knows of no later one.
    if (p.ray.pdf == HUGE && s.object_id >= first_screen_id)
        light = screen_radiance(screens_intersect(p.ray.origin, p.ray.direction), p.ray.solid_angle, p.ray.footprint);
#endif

    t.escaped += missed && t.hits == 0 ? min(-greatest(-p.throughput), 1.0) : 0.0;
    t.light += missed ? (p.throughput - t.escaped) * sky_for(p.ray) : p.throughput * light;
    BsdfSample b = path_scatter(t.path, v, t.random.xy, rays_pooled());
    bool passed = b.lobe == LOBE_TRANSMITTED;
    if (t.hits == 0 && !missed && !passed) {
        t.first = Hit(vec3(0.0), b.weight, s.normal, b.lobe == LOBE_DIFFUSE ? 1.0 : s.material.roughness);
        t.at = p.travelled + v.distance;
    }
    t.path.ray.pdf = passed ? t.path.ray.pdf : HUGE;
    t.random = fract(t.random.yxz * vec3(7.0, 7.0, 31.0));
    t.hits += int(!passed);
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

    // A hit that the screen half trusts is taken by that chance.
    Path p = pixel_path(s, pixel);
    bool sure = !screen.guessed && result_trust > 0.0 && screen.seen > screen.distance - screen_margin(p.ray, screen) &&
                fract(random.z * 3.0) < screen.confidence;
    if (sure)
        p = pixel_path(s, sender);
    p.throughput = vec3(sends_ray(s));
    if (sure) {
        path_go_on(p, screen.hit, screen.distance, random.xy);
        random = fract(random.yxz * 7.0);
    }
    Traced t = Traced(p, random, int(sure), vec3(0.0), NO_HIT, HUGE, 0.0);
    int left = MOST_HITS + MOST_SHEETS;
    do {
        if (greatest(t.path.throughput) > 0.0)
            t = path_step(t);
    } while (--left > 0 && anyInvocationARB(greatest(t.path.throughput) > 0.0));

    float found = 1.0 - t.escaped;
    RayResult result = RayResult(t.first, min(t.at, 0.5 * HUGE), found, false, t.escaped > 0.0 ? 0.0 : HUGE, 1.0);
    // Tinted glass leaves some of the sky's light here even where the later tiers keep all their weight.
    result.confidence = found > 0.0 || t.light != vec3(0.0) ? max(round(found * 127.0), 1.0) / 127.0 : 0.0;
    if (sure)
        result = RayResult(screen.hit, screen.distance, 1.0, false, HUGE, 0.0);
    result.hit.light = sure ? screen.hit.light + t.light : t.light / max(result.confidence, 1e-3);
    imageStore(out_light, pixel, vec4(result.hit.light, result.distance));
    imageStore(out_rest, pixel, pack_ray_result(result));
}
