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
uniform float pilot_rays, scale;
uniform writeonly image2D out_rays;

// About how many points the filter pools: on an open surface, beside a near hit, and on a sliver.
const vec3 POOLED = vec3(1000.0, 25.0, 6.0);

void main()
{
    ivec2 tile;
    if (!grid_pixel(tile))
        return;
    float count = 0.0, light = 0.0, variance = 0.0, nearness = 0.0, edges = 0.0, blocked = 0.0, importance = 0.0;
    for (int i = 0; i < 32; i++) {
        ivec2 at = min(tile * ivec2(8, 4) + ivec2(i & 7, i >> 3), point_size - 1);
        ivec2 beside = clamp(at + ivec2(1, (i & 1) * 2 - 1), ivec2(0), point_size - 1);
        vec4 position = imageLoad(point_position, at), sky = imageLoad(mean_sky, at), bounce = imageLoad(mean_bounce, at);
        vec4 moments = imageLoad(mean_moments, at);
        float shown = float(position.w > 0.0);
        count += shown;
        light += luminance(sky.rgb + bounce.rgb);
        variance += square(moments.y);
        nearness += moments.z;
        blocked += bounce.w;
        edges += shown * (1.0 - surface_likeness(position, unpack_direction(imageLoad(point_normal, at).x), imageLoad(point_position, beside),
                                                 unpack_direction(imageLoad(point_normal, beside).x)));
    }
    // What little of the diffuse light shows needs few rays: on a dark or a bare metal surface, or in the sun.
    float shown = TINY;
    for (int i = 0; i < 8; i++) {
        Surface s = surface_at(min(tile * ivec2(8, 4) + ivec2(i, 3 * i & 3), point_size - 1));
        Albedo albedo = material_albedo(s.material, dot(s.normal, toward_eye(s.position)));
        float total = luminance(albedo_sum(albedo)), even = total - luminance(albedo.single) * traced_share(s.material);
        Cached cached = cache_read(cache_find(cache_key(s.position, s.face, cache_cell_width(s.position))));
        float indirect = light / max(count, 1.0), share = indirect / (indirect + luminance(cached.direct) + TINY);
        importance += s.footprint > 0.0 ? s.alpha * even / (total + 0.02) * share * pow(total + 0.02, 0.4) : 0.0;
        shown += float(s.footprint > 0.0);
    }
    importance = shown > 0.5 ? importance / shown : 0.5;
    count = max(count, 1.0);

    // Under an open sky the estimate has no noise, whatever the rays found.
    float noise = min(sqrt(variance * pilot_rays * count) / (light + TINY), 3.0) * saturate(4.0 * blocked / count);
    float error = importance * noise * sqrt(dot(vec3(1.0, square(nearness / count) * 4.0, edges / count), 1.0 / POOLED));
    float wanted = scale * pow(error + TINY, 2.0 / 3.0) - pilot_rays;
    imageStore(out_rays, tile, vec4(wanted > 0.5 * pilot_rays ? max(exp2(round(log2(wanted))), 2.0) : 0.0));
}
