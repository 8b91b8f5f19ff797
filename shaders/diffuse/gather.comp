#version 450
// variants: MAPS SCREENS SUNS TRANSLUCENT_SHADOWS BOXES CULLED TRANSLUCENT SHADOW_RAYS LOOKUPS PROBES SKY_MAP BVH_NEEDS=7
// Sends several diffuse rays from each point through the BVH, and adds them to the point's means. With PROBES, a ray that
// meets nothing goes on to those. With SKY_MAP, a shadow ray toward the peaks of the sky goes with each.

#extension GL_ARB_shader_group_vote : require
#define DIFFUSE
#define ONE_LIGHT
// Its rays are so wide that a shadow map is fine enough for them, unless the shadow has a colour.
#ifndef TINTS
#undef SHADOW_RAYS
#endif
#define COMPACT_RUNS
#include "lib/tiles.glsl"
#include "diffuse/means.glsl"
#include "resources/world_path.glsl"
#include "gpu_scene/sky_sampling.glsl"
#ifdef PROBES
#include "resources/hierarchy.glsl"
#endif

uniform sampler2D sampled_light; // the mean of the emitters' samples, and in w half the difference between its halves
uniform bool any_sampled;
uniform uint rays_now;
// If they are `planned`, each tile has its own number of rays, which join `pilot_rays` from before.
uniform bool planned;
uniform sampler2D planned_rays;
uniform uint pilot_rays;

const int MOST_HITS = 12;

// What one ray has found so far.
struct Found {
    vec3 light, skylight;
    float sky; // the weight of that
    vec2 shares; // of world-space rays and of probes
    float distance;
    int hits, steps;
};

void escape(inout Found found, Path p, vec3 point, float random)
{
    float weight = found.hits == 0 ? min(-greatest(-p.throughput), 1.0) : 0.0;
    found.light += (p.throughput - weight) * sky_for(p.ray);
    found.sky = weight;
    found.shares.x -= weight;
#ifdef PROBES
    Answer answer = hierarchy_answer(p.ray, weight > 0.0, point, NO_RESULT, 0.3 + 0.7 * random, false);
    found.light += weight * answer.hit.light;
    found.sky *= answer.sky;
    found.shares.y = weight * answer.share.y;
#endif
}

// Few paths need more than one hit, and following each would leave the other lanes idle. So a path takes the light that is
// expected further on, and one path of the point's, drawn by its throughput, goes on afterwards and corrects for all.
// A probe is baked once and filtered little, so there each path goes on at once.
struct Deferred {
    Path path;
    vec3 expected;
    float total; // the throughput that it stands for
    uint number;
    int hits;
};

void deferred_offer(inout Deferred d, Path p, bool wanted, vec3 expected, uint number, int hits, inout float random)
{
    float weight = wanted ? greatest(p.throughput) : 0.0, total = d.total + weight;
    if (reservoir_takes(weight, total, random))
        d = Deferred(p, expected, total, number, hits);
    d.total = total;
}

// Russian roulette. One deep path in a run of lanes would hold up all, so those are rarer.
void deferred_roulette(inout Deferred d, inout float random)
{
    float least = baking ? 0.1 : d.hits > 1 ? 3.0 : 0.25, chance = min(d.total / least, 1.0);
    bool survives = random < chance;
    random = survives ? fract(random / chance * 17.0) : random;
    d.total = survives ? max(d.total, least) : 0.0;
}

Path deferred_resume(inout Deferred d)
{
    Path p = d.path;
    p.throughput = d.total > 0.0 ? p.throughput * (d.total / greatest(p.throughput)) : vec3(0.0);
    d.total = 0.0;
    return p;
}

#ifdef SKY_MAP
void add_sky_peak(inout Gathered sums, Vertex v, uint number, bool wanted, vec2 random, float open)
{
    vec3 direction;
    float density = sky_draw(random, direction).density, cosine = wanted ? max(dot(v.surface.normal, direction), 0.0) : 0.0;
    vec3 light = max(sky_blurred(direction, SKY_BLUR) - sky_peak_level, 0.0) * (cosine / (PI * max(density, TINY)));
    vec3 origin = vertex_origin(v) + terminator_lift(v.surface, direction);
    vec3 arriving = light * shadow_transmittance(origin, direction, light != vec3(0.0) ? HUGE : 0.0, 0u, 0u);
    sums.sky += vec4(arriving, luminance(light));
    sums.moments.y += ((number & 1u) == 0u ? 1.0 : -1.0) * clamp(luminance(arriving - light * open), -1e12, 1e12);
}
#endif

void main()
{
    ivec2 pixel;
    if (!grid_pixel(pixel))
        return;
#ifdef SKY_MAP
    Surface s = surface_at(pixel);
#else
    Surface s = surface_shape_at(pixel);
#endif
    Vertex start = pixel_vertex(s);
    vec4 sampled = any_sampled ? texelFetch(sampled_light, pixel, 0) : vec4(0.0);
    vec3 random = vec3(0.0);
    uint series = uint(planned), count = planned ? uint(texelFetch(planned_rays, pixel / TILE, 0).x) : uint(ray_count);
    uint first = min(ray_index, count), number = first, end = sends_ray(s) ? min(ray_index + rays_now, count) : first;
    Cached own = cache_read(cache_find(cache_key(s.position, s.face, cache_cell_width(s.position))));
    float open = openness(luminance(own.indirect), luminance(sky_ambient(s.normal)));
    vec3 ambient = own.samples > 0.0 ? own.indirect : vec3(cache_typical());
    Gathered sums = NOTHING_GATHERED;
    Found found = Found(vec3(0.0), vec3(0.0), 0.0, vec2(0.0), 0.0, 0, 0);
    Path p = path_from(start, vec2(0.5));
    Deferred deferred = Deferred(p, vec3(0.0), 0.0, 0u, 0);
    uint current = 0u;
    bool resumed = false;
    float choice = numbered_random(pixel, first / 8u * 2u, (count + 7u) / 8u * 2u, 3u, series).x;
    do {
        if (found.steps == 0) {
            resumed = number >= end || (baking && deferred.total > 0.0);
            p = path_from(start, numbered_random(pixel, number, count, 0u, series));
            p.throughput = vec3(1.0);
            // A deferred path must not turn the same way at each hit.
            vec2 drawn = numbered_random(pixel, number, count, 1u, series);
            random = !resumed ? vec3(drawn, fract(drawn.x * 64.0 + drawn.y * 16.0)) : fract(random + choice * vec3(89.0, 233.0, 55.0));
            found = Found(sampled.rgb, sky_for(p.ray), 0.0, vec2(1.0, 0.0), HUGE, 0, 0);
            current = number;
            if (resumed) {
                p = deferred_resume(deferred);
                found.light = -p.throughput * deferred.expected;
                found.hits = deferred.hits;
                current = deferred.number;
            }
        }
        bool fresh = found.hits == 0;
        Path before = p;
        // Bare metal has no cells, and a path can be trapped where it touches something.
        Step step = path_step(p, found.hits + 1 >= MOST_HITS, ambient, random);
        found.light += step.light;
        if (step.distance >= HUGE)
            escape(found, before, s.position, random.x);
        found.distance = fresh && !step.passed ? step.distance : found.distance;
        found.hits += int(!step.passed && (!step.refracted || fresh));
        bool goes_on = greatest(p.throughput) > 0.0 && found.steps < MOST_SHEETS;
        found.steps = goes_on && (step.passed || step.refracted) ? found.steps + 1 : 0;
        if (found.steps == 0) {
            vec3 expected = step.expected.x < 0.0 ? ambient : step.expected;
            found.light += goes_on ? p.throughput * expected : vec3(0.0);
            deferred_offer(deferred, p, goes_on, expected, current, found.hits, choice);
            if (!resumed)
                gathered_add(sums, number++, found.light, found.skylight, found.sky, found.shares, found.distance / s.footprint, open);
            else if (greatest(before.throughput) > 0.0)
                gathered_correct(sums, current, found.light);
            if (number >= end || baking)
                deferred_roulette(deferred, choice);
        }
    } while (anyInvocationARB(number < end || found.steps > 0 || deferred.total > 0.0));

#ifdef SKY_MAP
    for (number = first; anyInvocationARB(number < end); number++)
        add_sky_peak(sums, start, number, number < end, numbered_random(pixel, number, count, 2u, series), open);
#endif
    sums.moments.y += sampled.w * float(end - first);
    float before = float(pilot_rays + first), share = 1.0 / max(float(pilot_rays + end), 1.0);
    means_store(pixel, Gathered((imageLoad(out_sky, pixel) * before + sums.sky) * share, (imageLoad(out_bounce, pixel) * before + sums.bounce) * share,
                                (imageLoad(out_moments, pixel) * before + sums.moments) * share));
}
