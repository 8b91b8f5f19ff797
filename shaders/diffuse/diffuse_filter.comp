#version 450
// One round of an a-trous filter (Dammertz et al. 2010) over gathered diffuse light.
//
// A neighbour counts as far as it lies on the same surface, and differs by no more than noise, in its light and in how
// near its hits are. Opposite neighbours are judged together, so a steady slope is smoothed and only a bend stops the
// filter. The noise is measured, not assumed: well-spread rays converge faster than their number would say.

#include "diffuse/means.glsl"

layout(rgba32f) uniform readonly image2D mean_sky, mean_bounce, mean_moments, point_position;
layout(rgba32ui) uniform readonly uimage2D point_normal;
uniform int stride;
uniform bool catchers;

struct Tap {
    Gathered mean;
    vec2 signal; // luminance and nearness
    float weight;
    bool inside; // the picture
};

Tap tap_at(ivec2 wanted, ivec4 around, vec4 position, vec3 normal)
{
    ivec2 at = clamp(wanted, around.xy, around.zw);
    Gathered mean = Gathered(imageLoad(mean_sky, at), imageLoad(mean_bounce, at), imageLoad(mean_moments, at));
    float likeness = surface_likeness(position, normal, imageLoad(point_position, at), unpack_direction(imageLoad(point_normal, at).x));
    return Tap(mean, vec2(min(luminance(mean.sky.rgb + mean.bounce.rgb), 1e12), mean.moments.z), at == wanted && position.w > 0.0 ? likeness : 0.0, at == wanted);
}

void add(inout Gathered sum, inout float total, Tap tap, float weight)
{
    sum = Gathered(sum.sky + weight * tap.mean.sky, sum.bounce + weight * tap.mean.bounce, sum.moments + weight * tap.mean.moments);
    total += weight;
}

void add_pair(inout Gathered sum, inout float total, Tap own, Tap a, Tap b, vec2 strictness, float kernel)
{
    vec2 to_a = a.signal - own.signal, to_b = b.signal - own.signal;
    float both = min(a.weight, b.weight) * exp2(-dot((to_a + to_b) * (to_a + to_b), strictness) / 3.0);
    // At the picture's border a slope has no other side to balance it.
    kernel *= a.inside && b.inside ? 1.0 : 0.15;
    vec2 taken = max(vec2(both), vec2(a.weight, b.weight) * exp2(-vec2(dot(to_a * to_a, strictness), dot(to_b * to_b, strictness))));
    add(sum, total, a, kernel * taken.x);
    add(sum, total, b, kernel * taken.y);
    // Were the refused weight shared among the rest, rare bright rays would lose light.
    add(sum, total, own, kernel * (a.weight + b.weight - taken.x - taken.y));
}

void main()
{
    ivec2 pixel;
    if (!grid_pixel(pixel))
        return;
    vec4 position = imageLoad(point_position, pixel);
    vec3 normal = unpack_direction(imageLoad(point_normal, pixel).x);
    ivec4 around = points_around(vec2(pixel) + 0.5);
    Tap taps[9];
    vec3 variance = vec3(0.0, 0.0, TINY);
    vec2 lights = vec2(0.0);
#define TAP(i) taps[i] = tap_at(pixel + (ivec2(i % 3, i / 3) - 1) * stride, around, position, normal); \
               variance += vec3(taps[i].mean.moments.yw * taps[i].mean.moments.yw, 1.0) * taps[i].weight; \
               lights += vec2(taps[i].signal.x, taps[i].mean.sky.w) * taps[i].weight;
    TAP(0) TAP(1) TAP(2) TAP(3) TAP(4) TAP(5) TAP(6) TAP(7) TAP(8)

    // The first round has too few rays to tell, and few neighbours measure the noise poorly.
    vec2 noise = variance.xy / variance.z * (1.0 + 4.0 / max(variance.z - 1.0, 0.01));
    vec2 floor = vec2(square(0.002 * taps[4].signal.x) + TINY, 0.00001);
    float level = taps[4].signal.x, open = openness(lights.x, lights.y);
    for (int i = 0; i < 9; i++)
        taps[i].signal.x -= open * min(taps[i].mean.sky.w, 1e12);
    // A point that stands out from all its neighbours is noise, whatever was measured.
    vec2 least = vec2(HUGE), most = vec2(-HUGE);
    for (int i = 0; i < 9; i++) {
        least = i != 4 && taps[i].weight > 0.1 ? min(least, taps[i].signal) : least;
        most = i != 4 && taps[i].weight > 0.1 ? max(most, taps[i].signal) : most;
    }
    vec2 beyond = least.x < HUGE ? taps[4].signal - clamp(taps[4].signal, least, most) : vec2(0.0);
    noise += beyond * beyond;
    // A change in nearness matters only if the change in light that it foretells would show above the noise.
    floor.y += 0.5 * (1.0 - open) * min(noise.x / (level * level + TINY), 1.0);
    // In the open few rays hit anything, so the measure of their noise is itself noisy. A bare catcher shows every speck of that.
    vec2 tolerance = vec2(10.0 + (catchers ? 60.0 * square(open) : 0.0), 6.0);
    vec2 strictness = (stride > 1 << tile_half_rate ? vec2(1.0) : vec2(0.0, 0.3)) / (tolerance * noise + floor);

    // Beside a near hit the light has detail even where the noise hides it. A round is worth only the noise that it removes.
    float detail = square(min(0.12 * taps[4].signal.y * float(stride), 0.015 + 0.1 * square(open)) * level), worth = (noise.x + TINY) / (noise.x + detail + TINY);

    Gathered sum = NOTHING_GATHERED;
    float total = TINY;
    add(sum, total, taps[4], float(position.w > 0.0));
    add_pair(sum, total, taps[4], taps[1], taps[7], strictness, 0.5 * worth);
    add_pair(sum, total, taps[4], taps[3], taps[5], strictness, 0.5 * worth);
    add_pair(sum, total, taps[4], taps[0], taps[8], strictness, 0.25 * worth);
    add_pair(sum, total, taps[4], taps[2], taps[6], strictness, 0.25 * worth);
    means_store(pixel, Gathered(sum.sky / total, sum.bounce / total, sum.moments / total));
}
