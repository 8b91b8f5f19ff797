#version 450
// variants: DIFFUSE MAPS SCREENS SKY IMAGE BVH_NEEDS=7 LOBES GLASS TINTS
// Next-event estimation for a G-buffer: samples the emitters, with SCREENS the video screens, or with SKY the peaks of the sky, for each texel's diffuse
// or specular lobe. With IMAGE, w measures how much of the lobe meets a screen.
//
// The tiers' own rays find emitters too, and share their light. They see a screen as black, so this pass also draws the
// lobe's sample of it.

#define COMPACT_RUNS
#include "gpu_scene/bvh.glsl"
#ifdef SKY
#define SKY_MAP
#endif
#include "gpu_scene/sky_sampling.glsl"
#include "lib/tiles.glsl"
#include "lighting/area_light.glsl"
#include "resources/hits.glsl"

layout(rgba32f) uniform image2D out_light, mean_moments;
uniform uint rounds, rounds_in_all; // of samples: now, and for the whole picture
uniform uint first_round;
uniform float kept, share; // of what `out_light` holds, and of each round in it
uniform int emitter_candidates;

const uint LOBE_CANDIDATES = 4u;

// The lobe draws one point of the screens, and each screen one more.
void add_screens_specular(inout Reservoir r, Vertex v, vec2 random, vec2 lobe_random)
{
    vec3 origin = vertex_origin(v);
    Path p = path_from(v, lobe_random);
    ScreenHit met = screens_intersect(origin, p.ray.direction);
    for (int i = screen_count; i >= int(mirror_rays) * screen_count; i--) {
        bool drawn = i == screen_count;
        Screen screen = screen_fetch(drawn ? met.screen : i);
        ScreenView view = screen_view(screen, origin);
        ScreenSample point = screen_sample_at(screen, view, drawn ? met.place : screen_draw(screen, view, random));
        BsdfValue f = bsdf_evaluate(v.bsdf, point.direction);
        float pdf = drawn ? p.ray.pdf : f.pdfs.y, odds = mirror_rays ? 1e15 : min(pdf * point.solid_angle, 1e15);
        float cone = drawn ? p.ray.solid_angle : min(1.0 / (pdf * rays_pooled()), 0.5);
        float area = min(cone / max(point.solid_angle, TINY), 0.125 / ray_count) * point.area + square(v.surface.footprint) / ray_count;
        bool counts = point.solid_angle > 0.0 && (drawn ? met.at < HUGE : dot(point.direction, v.surface.face) > 0.0);
        vec3 weight = drawn ? p.throughput : f.specular * (f.cosine / max(pdf, TINY));
        weight = counts ? weight * odds / (1.0 + odds) : vec3(0.0);
        LightSample l = light_from_screen(screen, point, area);
#ifdef IMAGE
        float worth = weight.x; // a black part of the picture is reflected all the same
#else
        float worth = luminance(l.radiance * weight);
#endif
        reservoir_add(r, Candidate(l.direction, l.reach, RAY_IN_REFLECTIONS, vec4(l.radiance * weight, weight.x), vec3(0.0)), worth);
    }
}

#ifdef SKY
void add_sky_peak(inout Reservoir r, Vertex v, vec3 direction, float density)
{
    BsdfValue f = bsdf_evaluate(v.bsdf, direction);
    Ray ray = Ray(vec3(0.0), direction, f.pdfs.y, min(1.0 / (f.pdfs.y * rays_pooled() + TINY), 0.5), v.surface.material.roughness, 0.0);
    vec3 light = sky_peaks(ray) * f.specular * (f.cosine / (f.pdfs.y * float(LOBE_CANDIDATES) + density + TINY));
    direction = normalize(direction + v.surface.face * max(1e-3 - dot(direction, v.surface.face), 0.0));
    reservoir_add(r, Candidate(direction, HUGE, RAY_IN_REFLECTIONS, vec4(light, 0.0), vec3(0.0)), luminance(light));
}

// Few rays would find the sky's peaks only by chance. So the lobe draws several directions, the peaks one, and they share the light
// by the balance heuristic.
void add_sky_peaks(inout Reservoir r, Vertex v, uint number, uint seed)
{
    for (uint i = 0u; i < LOBE_CANDIDATES; i++) {
        vec3 direction = bsdf_sample(v.bsdf, sobol(number * LOBE_CANDIDATES + i, seed)).direction;
        add_sky_peak(r, v, direction, sky_light(direction).density);
    }
    vec3 direction;
    float density = sky_draw(sobol(number, seed + 9u), direction).density;
    add_sky_peak(r, v, direction, density);
}
#endif

// How much brighter light from there is to the wide lobe of a rough surface than uniform light would be.
float wide_lobe_gain(Surface s, vec3 direction)
{
    s.material.roughness = max(s.material.roughness, faint_roughness);
    Bsdf b = bsdf_whole(s.material, s.normal, toward_eye(s.position));
    return PI * luminance(bsdf_evaluate(b, direction).specular) / max(luminance(b.specular), TINY);
}

vec4 round_light(Vertex v, uint number, bool sends)
{
    uint seed = hash(ray_seed) + 21u;
    Reservoir r = reservoir_begin(sobol(number, seed + 6u).x);
#if defined(SKY)
    add_sky_peaks(r, v, number, seed);
#elif defined(DIFFUSE) && defined(SCREENS)
    add_screens_diffuse(r, v, sobol(number, seed + 3u), float(4u * rounds_in_all), 1.0);
#elif defined(SCREENS)
    add_screens_specular(r, v, sobol(number, seed + 3u), sobol(number, seed));
#else
    add_emitters(r, v, sobol(number, seed + 3u), float(emitter_candidates));
#endif
    vec4 light = reservoir_trace(r, v, sends, baking);
#if defined(DIFFUSE) && defined(SCREENS)
    light.w = sends ? luminance(light.rgb) * wide_lobe_gain(v.surface, r.kept.direction) : 0.0;
#endif
    return light;
}

void main()
{
    ivec2 pixel;
    if (!grid_pixel(pixel))
        return;
    Surface s = surface_at(pixel);
    Vertex v = pixel_vertex(s);
#ifdef IMAGE
    bool sends = s.footprint > 0.0;
#else
    bool sends = sends_ray(s);
#endif
#if defined(DIFFUSE) && defined(SCREENS)
    uint first = z_order(pixel & 3) * rounds_in_all + first_round;
#else
    uint first = (z_order(pixel >> ray_half_rate & (ray_period - 1)) << findMSB(rounds_in_all - 1u) + 1) + first_round;
#endif
    vec4 light = vec4(0.0), moments = vec4(0.0);
    uint number = first;
    do {
        vec4 found = round_light(v, number, sends);
        light += found * share;
        moments.y += min(luminance(found.rgb), 1e12) * ((number & 1u) == 0u ? share : -share);
    } while (++number - first < rounds);

#if defined(DIFFUSE) && defined(SCREENS)
    imageStore(mean_moments, pixel, imageLoad(mean_moments, pixel) + moments);
#elif defined(DIFFUSE)
    light.w = moments.y;
#elif defined(SCREENS) || defined(SKY)
    // The light joins that of the pixel's ray, whose weights add up to the lobe's albedo only on average.
    float weight = max(pixel_path(s, pixel).throughput.x, 1e-5);
#ifdef SCREENS
    light *= s.screen_strengths.x;
#else
    light *= float((s.flags & SURFACE_CATCHER) == 0u);
#endif
    light *= sends ? 1.0 / (mirror_rays ? weight : dot(material_split(s.material, v.bsdf.n_v), vec2(v.bsdf.f0.x, 1.0))) : 0.0;
#ifndef IMAGE
    light *= weight;
#endif
#endif
    imageStore(out_light, pixel, kept > 0.0 ? imageLoad(out_light, pixel) + light : light);
}
