#version 450
// variants: DIFFUSE MAPS SCREENS SUNS TRANSLUCENT_SHADOWS BOXES CULLED BLENDED BVH_NEEDS=7
// The tier of world-space rays. It answers what the screen was not sure of, and follows each path to its end.
//
// A hit is lit by the lights themselves, and takes its ambient light from a probe that holds the same surface. Where no
// probe does, the path goes on instead.

#extension GL_ARB_shader_group_vote : require
#define COMPACT_RUNS
#include "resources/ray_results.glsl"
#include "lib/tiles.glsl"
#include "resources/light_sums.glsl"
#include "resources/probe_march.glsl"
#include "gpu_scene/screens.glsl"
#include "gpu_scene/bvh.glsl"

layout(rgba32f) uniform readonly image2D probe_irradiance, probe_ambient;
uniform writeonly image2D out_light;
uniform writeonly uimage2D out_rest;

#ifdef DIFFUSE
const int MOST_HITS = 3;
#else
const int MOST_HITS = 5;
#endif
const int MOST_SHEETS = 16; // blended surfaces on one path
const int MOST_LIGHTS = 64; // that are looked at for one hit; in a crowd of them, a probe's light stands in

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

Surface surface_crossed(Ray ray, Intersection crossing)
{
    Triangle t = triangle_fetch(crossing.instance, crossing.triangle);
    float reach = min(crossing.at, 1e15), width = ray.footprint + reach * sqrt(ray.solid_angle);
    Surface s = triangle_surface(t, crossing.weights, -ray.direction, mat2x3(axes_about(t.face)) * width, LAYER_BASE);
    s.footprint = ray.footprint;
    return s;
}

vec4 direct_at(Surface s, Cached cached, bool hit)
{
    LightWalk walk = light_walk(s.position, 0, hit ? MOST_LIGHTS : 0);
    vec4 summed = pack_direct_light(sums_stored(add_up(s, vec3(0.0), walk)));
    return walk.unfinished && cached.near ? imageLoad(probe_irradiance, cached.texel) : summed;
}

struct Bounce {
    Hit hit;
    Ray next;
};

// `random` is spread evenly. The last hit of a path makes do with the ambient light that it can get.
Bounce bounce_at(Ray ray, Intersection crossing, Surface s, vec3 random, bool last)
{
    Cached cached = cache_find(s, crossing.at);
    bool guess = !cached.exact && !last;
    vec3 ambient = guess ? vec3(0.0) : cached.any ? imageLoad(probe_ambient, cached.texel).rgb : sky_ambient(s.normal);
    Hit hit = surface_hit(ray, crossing.at, direct_at(s, cached, crossing.at < HUGE), ambient, s, !last);
#ifdef SCREENS
    // The screens' own pass has lit the first hit of a path, but knows of no later one.
    if (ray.density == HUGE && s.object_id >= first_screen_id)
        hit.light = screen_radiance(screens_intersect(ray.origin, ray.direction), ray.solid_angle, ray.footprint);
#endif
    vec3 scattered = guess ? (albedo_sum(material_albedo(s.material, -dot(s.normal, ray.direction))) - hit.onward) * s.occlusion : vec3(0.0);
    scattered = max(scattered, 0.0);
    float chance = luminance(scattered) / max(luminance(scattered + hit.onward), TINY);
    Ray next = ray_reflected(s, -ray.direction, random.xy);
    hit.onward /= max(1.0 - chance, 1e-6);
    if (random.z < chance) {
        next = ray_diffuse(s, axes_about(s.normal) * sample_cosine(random.xy));
        hit = Hit(hit.light, scattered / chance, s.normal, 1.0);
    }
    return Bounce(hit, ray_after(ray, next));
}

struct Traced {
    vec3 light;
    Hit first;
    float at;      // of the first hit
    float escaped; // the weight with which the first ray reaches the later tiers
};

struct Path {
    Ray ray;
    vec3 throughput, random;
    int hits; // so far
    Traced traced;
};

// Where a blended surface lets light through, the path takes one way, by the chance that light does.
bool passes_through(Path p, Surface s, inout Bounce bounce)
{
    vec3 through = mix(vec3(1.0), material_albedo(s.material, -dot(s.normal, p.ray.direction)).through, s.alpha);
    vec3 reflected = bounce.hit.onward * s.alpha;
    float chance = luminance(through) / max(luminance(through + reflected), TINY);
    bool passes = fract(p.random.z * 5.0) < chance;
    bounce.hit.light *= s.alpha;
    bounce.hit.onward = passes ? through / chance : reflected / max(1.0 - chance, 1e-6);
    s.face = -s.face;
    p.ray.origin = ray_origin(s);
    if (passes)
        bounce.next = p.ray;
    return passes;
}

Path path_step(Path p)
{
    Intersection crossing = bvh_closest_hit(p.ray.origin, p.ray.direction, HUGE, RAY_IN_REFLECTIONS, 0u);
    Surface s = surface_crossed(p.ray, crossing);
    Bounce bounce = bounce_at(p.ray, crossing, s, p.random, p.hits + 1 >= MOST_HITS);
    bool missed = crossing.at >= HUGE, passes = false;
#ifdef BLENDED
    passes = passes_through(p, s, bounce);
#endif
    Traced traced = p.traced;
    traced.escaped += missed && p.hits == 0 ? min(-greatest(-p.throughput), 1.0) : 0.0;
    traced.light += missed ? (p.throughput - traced.escaped) * sky_for(p.ray) : p.throughput * bounce.hit.light;
    if (p.hits == 0 && !missed && !passes)
        traced = Traced(traced.light, bounce.hit, crossing.at, traced.escaped);
    return Path(bounce.next, missed ? vec3(0.0) : p.throughput * bounce.hit.onward,
                passes ? vec3(p.random.xy, fract(p.random.z * 31.0)) : fract(p.random.yxz * 7.0), p.hits + int(!passes), traced);
}

// `hits` counts those before this ray.
Traced path_trace(Ray ray, vec3 throughput, int hits, vec3 random)
{
    Path p = Path(ray, throughput, random, hits, Traced(vec3(0.0), NO_HIT, HUGE, 0.0));
    int left = MOST_HITS + MOST_SHEETS;
    do {
        if (greatest(p.throughput) > 0.0)
            p = path_step(p);
    } while (--left > 0 && anyInvocationARB(greatest(p.throughput) > 0.0));
    return p.traced;
}

void main()
{
    ivec2 pixel;
    if (!grid_pixel(pixel))
        return;
    Surface s = surface_at(pixel);
    ivec2 sender = pixel;
    RayResult screen = borrow_ray_result(s, sender);
    vec3 random = vec3(ray_random(pixel, 1u), ray_random(pixel, 4u).x);
    Ray ray = pixel_ray(s, pixel);
    // A hit that the screen half trusts is taken by that chance.
    bool sure = !screen.guessed && result_trust > 0.0 && screen.seen > screen.distance - screen_margin(ray, screen) &&
                fract(random.z * 3.0) < screen.confidence;
    vec3 throughput = vec3(sends_ray(s));
    if (sure) {
        ray = ray_onward(pixel_ray(s, sender), screen.hit, screen.distance, random.xy);
        throughput *= screen.hit.onward;
        random = fract(random.yxz * 7.0);
    }
    Traced path = path_trace(ray, throughput, int(sure), random);

    float found = 1.0 - path.escaped;
    RayResult answer = RayResult(path.first, min(path.at, 0.5 * HUGE), found, false, path.escaped > 0.0 ? 0.0 : HUGE, 1.0);
    // Tinted glass leaves some of the sky's light here even where the later tiers keep all their weight.
    answer.confidence = found > 0.0 || path.light != vec3(0.0) ? max(round(found * 127.0), 1.0) / 127.0 : 0.0;
    if (sure)
        answer = RayResult(screen.hit, screen.distance, 1.0, false, HUGE, 0.0);
    answer.hit.light = sure ? screen.hit.light + path.light : path.light / max(answer.confidence, 1e-3);
    imageStore(out_light, pixel, vec4(answer.hit.light, answer.distance));
    imageStore(out_rest, pixel, pack_ray_result(answer));
}
