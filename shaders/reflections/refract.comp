#version 450
// variants: MAPS BVH_NEEDS=7
// Follows each pixel's ray through the glass that it shows, and through any glass behind that. The ray that is left goes on to the
// tiers, as a reflection ray does.

#extension GL_ARB_shader_group_vote : require
#define COMPACT_RUNS
#define TRANSLUCENT
#ifndef REFRACTION
#define REFRACTION
#endif
#include "lib/tiles.glsl"
#include "resources/path_intersect.glsl"
#include "resources/rays.glsl"

uniform bool backdrop; // the background is not the environment
uniform writeonly uimage2D out_origin, out_course;
layout(rgba32f) uniform image2D sum_uncovered, sum_uncovered_moments; // how much of the backdrop shows, summed as light is

const int MOST_SURFACES = 24;

void main()
{
    ivec2 pixel;
    if (!grid_pixel(pixel))
        return;
    Surface shown = surface_at(pixel);
    vec3 view = toward_eye(shown.position);
    Path p = path_along(Ray(shown.position, -view, HUGE, 0.0, 0.0, shown.footprint), 0u);
    p.throughput = vec3(sends_ray(shown));

    float colour = (float((ray_index + uint(pixel.x + pixel.y)) % 3u) + 0.5) / 3.0; // each in turn, so that none is lacking
    int material = int(shown.object_id >> 1);
    bool entering = (shown.object_id & 1u) != 0u;
    Vertex v = vertex_stored(shown, bsdf_diffuse_only(shown.normal));
    v.gap *= 0.05;
    path_disperse(p, material_fetch(material), colour);
    if (material_fetch(material).thickness > 0.0)
        vertex_bound(v, p, media_before(p, medium_of(material), entering), medium_of(material), entering);
    path_refract(p, v, ray_random(pixel, ray_index, 0u), rays_pooled());

    Path left = p;
    bool going = greatest(p.throughput) > 0.0, escaped = false;
    int count = 0;
    do {
        vec2 random = ray_random(pixel, ray_index, 5u + uint(count));
        Met met = path_intersect(p, uvec2(0u), LAYER_BASE, vec2(1.0, colour));
        v = met.vertex;
        Surface s = v.surface;
        // Glass that is partly something else needs light of its own, so it is left to the tiers.
        bool passes = v.distance < HUGE && only_glass(s);
        if (going && !passes) {
            escaped = v.distance >= HUGE;
            // The tiers find this hit again, and must not dim the way to it twice.
            left = p;
            left.traits |= ABSORBED | (escaped ? ESCAPES : s.alpha < 1.0 || s.material.transmission > 0.0 ? VEILED : 0u);
        }
        going = going && passes;
        v.bsdf = bsdf_create(s.material, s.normal, -p.ray.direction, 1.0, met.presence);
        v.bsdf.specular += v.bsdf.diffuse;
        v.bsdf.diffuse = vec3(0.0);
        // A faint reflection may find a bright light, so it is followed more often than its share.
        bool favours = greatest(p.throughput) > 0.5 && count < 3;
        v.bsdf.inner_chance = favours ? 0.2 : 0.0;
        bsdf_weigh(v.bsdf, favours ? max(0.2 / max(greatest(v.bsdf.specular), 0.01), 1.0) : 1.0);
        path_leave(p, v, random, rays_pooled());
        p.throughput *= float(going);
        if (going)
            left = p;
    } while (++count < MOST_SURFACES && anyInvocationARB(going));

    float uncovered = backdrop && escaped ? backdrop_share(left, -view) : 0.0;
    if (backdrop && sends_ray(shown)) {
        float weight = luminance(material_albedo(shown.material, dot(shown.normal, view)).single) * shown.alpha;
        imageStore(sum_uncovered, pixel, imageLoad(sum_uncovered, pixel) + vec4(left.throughput * uncovered, 1.0) * weight);
        imageStore(sum_uncovered_moments, pixel,
                   imageLoad(sum_uncovered_moments, pixel) + vec4(square(luminance(left.throughput * uncovered)), 0.0, REFRACTED_BLUR, 0.0) * weight);
    }
    left.throughput *= 1.0 - uncovered;
    uvec4 packed_path[2] = path_pack(left);
    imageStore(out_origin, pixel, packed_path[0]);
    imageStore(out_course, pixel, packed_path[1]);
}
