// One step of a path through the BVH, for the tier of world-space rays. A vertex takes its diffuse light from the
// irradiance cache, and the path goes on only by a prominent GGX lobe, through glass, or where the cache knows too little.

#define HIGHLIGHTS
#ifdef DIFFUSE
#define SKY_BLUR 0.0015
#endif
#include "gpu_scene/screens.glsl"
#include "resources/hits.glsl"
#include "resources/irradiance_cache.glsl"
#include "lighting/light_sums.glsl"
#include "resources/path_intersect.glsl"

const int MOST_SHEETS = 16; // blended and refracting surfaces on one path

struct Arrival {
    Vertex vertex;
    float presence;
    float onward;    // the share of its GGX lobe that the path may go on by
    vec3 light;      // that it sends back, but for what the cache or a further ray adds
    vec3 irradiance; // of punctual lights and suns, over pi
};

// Every object stands in the way of diffuse light, whether or not it shows in reflections.
Arrival path_arrive(inout Path p, bool last, float random)
{
#ifdef DIFFUSE
    Met met = path_intersect(p, uvec2(0u, baking ? RAY_DYNAMIC : 0u), LAYER_UNMAPPED, vec2(random, 1.0));
#else
    Met met = path_intersect(p, uvec2(path_is(p, THROUGH) ? 0u : RAY_IN_REFLECTIONS, 0u), LAYER_BASE, vec2(random, 1.0));
#endif
    Vertex v = met.vertex;
    Surface s = v.surface;
    float onward = last ? 0.0 : onward_share(s, -p.ray.direction);
    v.bsdf = bsdf_create(s.material, s.normal, -p.ray.direction, onward, met.presence);
    vec3 light = s.emission * (emission_share(p.ray, p.travelled + v.distance, s) * s.alpha);
#ifdef SCREENS
    // The screens' own pass has lit the first hit of a path, but knows of no later one.
    if (p.ray.pdf == HUGE && s.object_id >= first_screen_id)
        light = screen_radiance(screens_intersect(p.ray.origin, p.ray.direction), p.ray.solid_angle, p.ray.footprint);
#endif
    return Arrival(v, met.presence.x, onward, light, vec3(0.0));
}

// To a diffuse ray, a rough and faint lobe spreads direct light evenly. The rest throws it on, as a floor does a low sun.
float directed_share(Arrival a)
{
    return max(a.onward, 1.0 - smoothstep(0.3, 0.45, a.vertex.surface.material.roughness));
}

// Adds the light of every punctual light and sun, if it is `wanted`. With ONE_LIGHT, only one is shaded.
void arrival_shade(inout Arrival a, Path p, bool wanted, float random)
{
    float slices;
    Surface s = a.vertex.surface;
    s.footprint = max(p.ray.footprint + min(p.travelled + a.vertex.distance, 1e15) * sqrt(p.ray.solid_angle), s.footprint);
    LightWalk walk = light_slice(s.position, wanted && a.vertex.distance < HUGE, random, slices);
    Bsdf lobe = highlight_lobe(p.ray, s);
#ifdef ONE_LIGHT
    Sums sums = add_one(s, a.vertex.gap, lobe, highlight_shares(p.ray, s, a.onward), walk, fract(random * slices));
#else
    Sums sums = add_up(s, a.vertex.gap, lobe, highlight_shares(p.ray, s, a.onward), walk);
#endif
    a.irradiance = sums.stored.irradiance * (slices / PI);
#ifdef DIFFUSE
    float directed = directed_share(a), gain = widening_gain(lobe, s, sums.stored.direction);
    a.light += ((lobe.diffuse + lobe.specular * (1.0 - directed)) * a.irradiance + sums.highlights * (directed * gain * slices)) * a.presence;
#else
    a.light += (lobe.diffuse * a.irradiance + sums.highlights * slices) * a.presence;
#endif
}

// A reflection would show the cells, so each ray blends a few around its hit. Not from farther than it has come, though,
// or it could look through a wall. If those of one `width` know too little, the `mirrored` ones follow.
Cached cache_blend(Surface s, bool missed, float width, float travelled, float mirrored, vec3 random)
{
    const int TAPS = 3;
    Cached sum = Cached(vec3(0.0), vec3(0.0), 0.0);
    bool wanted = !missed;
    int i = 0;
    do {
        vec3 shift = fract(random * 4.0 + float(i) * vec3(0.333, 0.382, 0.333)) - 0.5, aside = axes_about(s.face) * vec3(shift.xy, 0.0);
        vec3 place = s.position + aside * min(1.5 * width, travelled);
        Cached one = cache_read(cache_find(wanted ? cache_key(place, s.face + 0.5 * aside, width * exp2(0.5 * shift.z)) : 0u));
        sum.indirect += one.indirect * min(one.samples, 16.0);
        sum.samples += min(one.samples, 16.0);
        if (++i == TAPS) {
            wanted = wanted && sum.samples < 16.0 && mirrored > 1.5 * width;
            width = mirrored;
        }
    } while (i < 2 * TAPS && anyInvocationARB(wanted));
    return Cached(vec3(0.0), sum.indirect / max(sum.samples, 1.0), sum.samples);
}

struct Step {
    vec3 light; // times the throughput that the path had
    float distance;
    Hit hit; // its light is not set
    bool passed, refracted;
    vec3 expected; // a guess at the light that the path finds next, or below 0 for none
};

// The `last` hit makes do with `ambient` if the cache has nothing. `random` is spread evenly, and is left so for the next step.
Step path_step(inout Path p, bool last, vec3 ambient, inout vec3 random)
{
    Arrival a = path_arrive(p, last, fract(random.z * 5.0));
    Surface s = a.vertex.surface;
    bool missed = a.vertex.distance >= HUGE;
    float width = cache_cell_width(s.position);
    // A further ray would find small emitters only by chance, so beside those any cell is the lesser evil.
    bool settles = last || emitter_power > 0.0;
#ifdef DIFFUSE
    Cached cached = cache_read(cache_find(missed ? 0u : cache_key(s.position, s.face, width)));
    bool known = cached.samples > (settles ? 0.0 : 4.0), exact = !known || directed_share(a) > 0.0 || a.vertex.distance < 1.5 * width;
    arrival_shade(a, p, exact, random.z);
    a.light += exact ? vec3(0.0) : a.vertex.bsdf.diffuse * cached.direct;
    known = known && (settles || a.vertex.distance >= 0.6 * width);
#else
    Cached cached = cache_blend(s, missed, width, p.travelled + a.vertex.distance, cache_mirrored_width(p.ray.origin, a.vertex.distance), random);
    bool known = cached.samples > (settles ? 0.0 : 3.0);
    arrival_shade(a, p, !only_glass(s) || s.material.roughness > 0.1 || s.material.eta == 0.0, random.z);
#endif
    Vertex v = a.vertex;
    v.bsdf.diffuse *= s.occlusion;
    // A cell's few samples may all be of one path that was trapped there.
    cached.indirect = last && ambient != vec3(0.0) && cached.samples < float(CACHE_PATH_VERTICES) ? ambient : cached.indirect;
    a.light += v.bsdf.diffuse * (known || last ? cached.indirect : vec3(0.0));
    v.bsdf.diffuse = known || last ? vec3(0.0) : v.bsdf.diffuse;

    Step step = Step(missed ? vec3(0.0) : p.throughput * a.light, missed ? HUGE : p.travelled + v.distance, NO_HIT, false, false,
                     cached.samples > 0.0 ? cached.indirect : vec3(-1.0));
    bsdf_weigh(v.bsdf, 1.0);
    BsdfSample b = path_leave(p, v, random.xy, rays_pooled());
    // To the filter, the choice of a way through glass is noise like that of a rough surface.
    step.hit = Hit(vec3(0.0), b.weight, s.normal, b.lobe == LOBE_DIFFUSE || s.material.eta != 0.0 ? 1.0 : s.material.roughness);
    step.passed = b.lobe == LOBE_TRANSMITTED && !missed;
    step.refracted = b.lobe >= LOBE_REFRACTED && !missed;
    random = fract(random.yzx * vec3(7.0, 31.0, 13.0) + random.xyz);
    return step;
}
