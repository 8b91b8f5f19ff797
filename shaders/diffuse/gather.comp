#version 450
// variants: MAPS SCREENS SUNS TRANSLUCENT_SHADOWS BOXES CULLED TRANSLUCENT SHADOW_RAYS LOOKUPS PROBES BVH_NEEDS=7
// Sends several diffuse rays from each point through the BVH, and adds them to the point's means. A point starts its next
// ray as soon as a path ends, so that lanes stay busy. With PROBES, a ray that meets nothing goes on to those.

#extension GL_ARB_shader_group_vote : require
#define DIFFUSE
#define COMPACT_RUNS
#include "lib/tiles.glsl"
#include "resources/world_path.glsl"
#ifdef PROBES
#include "resources/hierarchy.glsl"
#endif

layout(rgba32f) uniform image2D mean_sky, mean_bounce, mean_moments;
uniform sampler2D sampled_light;
uniform bool any_sampled;
uniform uint rays_now;

const int MOST_HITS = 5;

// What one ray has found so far.
struct Found {
    vec3 light, skylight;
    float sky; // the weight of that
    vec2 shares; // of probes and of world-space rays
    float nearness;
    int hits, steps;
};

void escape(inout Found found, Path p, vec3 point, float random)
{
    float weight = found.hits == 0 ? min(-greatest(-p.throughput), 1.0) : 0.0;
    found.light += (p.throughput - weight) * sky_for(p.ray);
    found.sky = weight;
    found.shares.y -= weight;
#ifdef PROBES
    Answer answer = hierarchy_answer(p.ray, weight > 0.0, point, NO_RESULT, 0.3 + 0.7 * random, false);
    found.light += weight * answer.hit.light;
    found.sky *= answer.sky;
    found.shares.x = weight * answer.share.y;
#endif
}

void main()
{
    ivec2 pixel;
    if (!grid_pixel(pixel))
        return;
    Surface s = surface_at(pixel);
    Vertex start = pixel_vertex(s);
    vec3 sampled = any_sampled ? texelFetch(sampled_light, pixel, 0).rgb : vec3(0.0), random;
    vec4 sky = vec4(0.0), bounce = vec4(0.0), moments = vec4(0.0);
    uint number = ray_index, end = ray_index + (sends_ray(s) ? rays_now : 0u);
    Found found = Found(vec3(0.0), vec3(0.0), 0.0, vec2(0.0), 0.0, 0, 0);
    Path p = path_from(start, vec2(0.5));
    do {
        if (found.steps == 0) {
            p = path_from(start, ray_random(pixel, number, 0u));
            p.throughput = vec3(number < end);
            random = vec3(ray_random(pixel, number, 1u), 0.0);
            random.z = fract(random.x * 64.0 + random.y * 16.0);
            found = Found(sampled, sky_for(p.ray), 0.0, vec2(0.0, 1.0), 0.0, 0, 0);
        }
        Path before = p;
        Step step = path_step(p, found.hits + 1 >= MOST_HITS, random);
        found.light += step.light;
        if (step.distance >= HUGE)
            escape(found, before, s.position, random.x);
        found.hits += int(!step.passed);
        found.steps = greatest(p.throughput) > 0.0 && found.steps < MOST_HITS + MOST_SHEETS ? found.steps + 1 : 0;
        if (found.steps == 0 && number < end) {
            float brightness = min(luminance(found.light + found.skylight * found.sky), 1e12);
            sky += vec4(found.skylight * found.sky, luminance(found.skylight));
            bounce += vec4(found.light, found.shares.y);
            moments += vec4(0.0, found.shares.x, square(brightness), brightness);
            number++;
        }
    } while (anyInvocationARB(number < end));

    float before = float(ray_index), share = 1.0 / float(ray_index + rays_now);
    imageStore(mean_sky, pixel, (imageLoad(mean_sky, pixel) * before + sky) * share);
    imageStore(mean_bounce, pixel, (imageLoad(mean_bounce, pixel) * before + bounce) * share);
    imageStore(mean_moments, pixel, (imageLoad(mean_moments, pixel) * before + moments) * share);
}
