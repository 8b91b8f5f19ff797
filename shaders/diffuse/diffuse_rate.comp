#version 450
// Adaptive sampling of diffuse light: from the first few rays, decides how many more each tile's points send.
//
// A point's error is its rays' noise over the root of how many the filter can pool. The total of such errors is least
// when each point has rays in proportion to the power 2/3 of its own.

#extension GL_ARB_shader_group_vote : require
#include "lib/grid.glsl"
#include "resources/irradiance.glsl"
#include "resources/irradiance_cache.glsl"

layout(rgba32f) uniform readonly image2D mean_sky, mean_bounce, mean_moments, point_position;
layout(rgba32ui) uniform readonly uimage2D point_normal;
uniform ivec2 point_size;
uniform bool any_sampled; // emitters
uniform float pilot_rays, scale;
uniform vec2 most_rays; // at full and at half rate: the host queues no more rounds than these take
uniform bool half_rate; // a tile with no detail may send rays from every fourth point alone
uniform writeonly image2D out_rays; // how many from each point that sends any; whether all do; whether a quarter do

// About how many points the filter pools: on an open surface, beside a near hit, and on a sliver.
const vec3 POOLED = vec3(1000.0, 25.0, 6.0);

// Over the tile and those around it, since the first rays are few and must not sway their own count.
struct Around {
    float light, noise, nearness;
};

Around look_around(ivec2 corner)
{
    float count = TINY, light = 0.0, variance = 0.0, nearness = 0.0, blocked = 0.0;
    for (int i = 0; i < 48; i++) {
        ivec2 at = clamp(corner + 2 * ivec2(i & 7, i >> 3) - 4, ivec2(0), point_size - 1) & ~1;
        vec4 sky = imageLoad(mean_sky, at), bounce = imageLoad(mean_bounce, at), moments = imageLoad(mean_moments, at);
        count += float(imageLoad(point_position, at).w > 0.0);
        light += luminance(sky.rgb + bounce.rgb);
        variance += square(moments.y);
        nearness += moments.z;
        blocked += bounce.w;
    }
    // Under an open sky the estimate has no noise, whatever the rays found.
    float noise = min(sqrt(variance * pilot_rays * count) / (light + TINY), 3.0) * saturate(4.0 * blocked / count + float(any_sampled));
    return count > 0.5 ? Around(light / count, noise, nearness / count) : Around(1.0, 1.0, 0.0);
}

// How many of the tile's points lie on an edge or a crease.
float count_edges(ivec2 corner, out float count)
{
    float edges = 0.0;
    count = 0.0;
    for (int i = 0; i < 32; i++) {
        ivec2 at = min(corner + ivec2(i & 7, i >> 3), point_size - 1), beside = min(at ^ 1, point_size - 1);
        vec4 position = imageLoad(point_position, at);
        float likeness = surface_likeness(position, unpack_direction(imageLoad(point_normal, at).x), imageLoad(point_position, beside),
                                          unpack_direction(imageLoad(point_normal, beside).x));
        vec4 first = imageLoad(point_position, at & ~1);
        count += float(position.w > 0.0);
        edges += position.w > 0.0 ? first.w > 0.0 ? 1.0 - likeness : 1.0 : 0.0;
    }
    return edges;
}

// Diffuse light that hardly shows needs few rays: on a dark or a bare metal surface, or in the sun.
float importance(ivec2 corner, float indirect)
{
    vec2 sum = vec2(0.0);
    for (int i = 0; i < 4; i++) {
        Surface s = surface_at(min(corner + ivec2(2 * i + 1, 3 * i & 3), point_size - 1));
        Albedo albedo = material_albedo(s.material, dot(s.normal, toward_eye(s.position)));
        float total = luminance(albedo_sum(albedo)), even = total - luminance(albedo.single) * traced_share(s.material);
        Cached cached = cache_read(cache_find(cache_key(s.position, s.face, cache_cell_width(s.position))));
        float share = indirect / (indirect + luminance(cached.direct) + TINY);
        sum += s.footprint > 0.0 ? vec2(s.alpha * even * share * pow(total + 0.02, -0.6), 1.0) : vec2(0.0);
    }
    return sum.y > 0.0 ? sum.x / sum.y : 0.5;
}

void main()
{
    ivec2 tile;
    if (!grid_pixel(tile))
        return;
    ivec2 corner = tile * ivec2(8, 4);
    Around around = look_around(corner);
    float count, edges = count_edges(corner, count);
    float error = importance(corner, around.light) * around.noise *
                  sqrt(dot(vec3(1.0, square(around.nearness) * 4.0, edges / max(count, 1.0)), 1.0 / POOLED));
    float wanted = scale * pow(error + TINY, 2.0 / 3.0);
    bool dense = !half_rate || edges > 1.0 || wanted > pilot_rays;
    // The first rays of a tile at half rate count toward it only if it stays so.
    float more = !dense ? 4.0 * wanted - pilot_rays : half_rate ? max(wanted, pilot_rays) : wanted - pilot_rays;
    more = count > 0.0 && more > 0.7 * pilot_rays ? max(exp2(round(log2(more))), 2.0) : 0.0;
    imageStore(out_rays, tile, count > 0.0 ? vec4(min(more, dense ? most_rays.x : most_rays.y), dense, !dense, 0.0) : vec4(0.0));
}
