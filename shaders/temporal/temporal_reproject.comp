#version 450
// variants: AFRESH
// Brings the light of the frames before to where it belongs in this one. With AFRESH there is none.
//
// Every pixel follows one surface: its own, or on an outline the nearest around it, since it holds some of that too.
// Reflections follow their virtual image instead. The w of either light counts its samples, and is 0 for no past.

#include "lib/gbuffer.glsl"
#include "lib/grid.glsl"
#include "temporal/motion.glsl"

uniform sampler2D shifts, former_places, former_facings; // from motion.comp
uniform sampler2D new_color;                             // w is the nearness of the reflection's hits
uniform sampler2D past_surface, past_reflection, past_cover, past_sources, past_noise, past_places, past_facings;
uniform vec4 eye_before;
uniform bool still;
uniform float frame_samples;

uniform writeonly image2D out_surface, out_reflection, out_cover, out_noise;
uniform writeonly image2D out_sources; // in w, the roughness; 0 for a layered surface, -1 on an outline
uniform writeonly image2D out_places;  // of the surface that the pixel follows: position and instance
uniform writeonly image2D out_facings; // its normal, and how strongly it reflects

struct Around {
    ivec2 leader; // the pixel whose surface this one follows
    bool outline;
    float bend;     // of the normal, from pixel to pixel
    float nearness; // of the reflection's hits
};

Around look_around(ivec2 pixel)
{
    Surface s = surface_at(pixel);
    float instance = texelFetch(shifts, pixel, 0).w, ahead = s.footprint > 0.0 ? 0.0 : -HUGE;
    Around around = Around(pixel, false, 0.0, 0.0);
    float roots = 0.0;
    for (int i = 0; i < 9; i++) {
        ivec2 at = clamp(pixel + ivec2(i % 3, i / 3) - 1, ivec2(0), size - 1);
        vec4 other = texelFetch(gbuffer_position, at, 0);
        vec3 offset = other.xyz - s.position;
        bool apart = texelFetch(shifts, at, 0).w != instance || abs(dot(offset, s.face)) > 4.0 * s.footprint;
        float nearer = dot(offset, toward_eye(other.xyz));
        bool leads = apart && other.w > 0.0 && nearer > ahead;
        around.leader = leads ? at : around.leader;
        ahead = leads ? nearer : ahead;
        around.outline = around.outline || apart;
        // The nine lie 9.66 pixels from the middle in all.
        around.bend += distance(unpack_direction(texelFetch(gbuffer_normal, at, 0).x), s.normal) / 9.66;
        // The hits of a rough surface are scattered, so they are sought further. Near ones lead, as on an outline.
        ivec2 wide = clamp(pixel + (at - pixel) * (1 + int(8.0 * min(s.material.roughness, 0.4))), ivec2(0), size - 1);
        vec2 hits = vec2(texelFetch(new_color, at, 0).w, texelFetch(new_color, wide, 0).w);
        roots += sqrt(hits.x) + sqrt(hits.y);
        around.nearness += dot(hits, sqrt(hits));
    }
    around.nearness /= max(roots, TINY);
    return around;
}

// Four by four texels of the past around a point.
struct Taps {
    ivec2 first;
    vec2 fraction;
    uint valid; // a bit for each that showed the same surface
};

ivec2 tap_texel(Taps taps, int i)
{
    return taps.first + ivec2(i & 3, i >> 2);
}

float tap_tent(Taps taps, int i)
{
    vec2 tent = max(1.0 - abs(vec2(i & 3, i >> 2) - 1.0 - taps.fraction), 0.0);
    return tent.x * tent.y;
}

float tap_catmull_rom(Taps taps, int i)
{
    vec2 d = abs(vec2(i & 3, i >> 2) - 1.0 - taps.fraction);
    vec2 weight = mix((1.5 * d - 2.5) * d * d + 1.0, ((2.5 - 0.5 * d) * d - 4.0) * d + 2.0, greaterThan(d, vec2(1.0)));
    return weight.x * weight.y;
}

// `place` is the surface's former position and instance. One tap of a like normal is enough, for a crease has two.
Taps taps_at(vec2 at, vec4 place, vec3 normal, float footprint)
{
    vec2 corner = clamp(at, vec2(-4.0), vec2(size) + 4.0) - 0.5;
    Taps taps = Taps(ivec2(floor(corner)) - 1, fract(corner), 0u);
    float alike = 0.0;
    for (int i = 0; i < 16; i++) {
        ivec2 wanted = tap_texel(taps, i), texel = clamp(wanted, ivec2(0), size - 1);
        vec4 other = texelFetch(past_places, texel, 0);
        vec3 offset = other.xyz - place.xyz;
        bool same = texel == wanted && other.w == place.w &&
                    (still || place.w == 0.0 || abs(dot(offset, normal)) < 3.0 * footprint + 0.1 * length(offset));
        bool facing = still || place.w == 0.0 || dot(texelFetch(past_facings, texel, 0).xyz, normal) > 0.5;
        taps.valid |= uint(same) << i;
        alike += same && facing ? tap_tent(taps, i) : 0.0;
    }
    taps.valid = alike > 0.05 ? taps.valid : 0u;
    return taps;
}

// Sharp, but never beyond the four nearest values, so that a lamp has no dark ring. Those stand in for invalid taps.
vec4 resample(sampler2D past, Taps taps)
{
    vec4 sharp = vec4(0.0), soft = vec4(0.0), low = vec4(HUGE), high = vec4(-HUGE);
    vec2 totals = vec2(0.0);
    for (int i = 0; i < 16; i++) {
        vec4 value = texelFetch(past, clamp(tap_texel(taps, i), ivec2(0), size - 1), 0);
        vec2 weights = vec2(tap_catmull_rom(taps, i), tap_tent(taps, i)) * float(taps.valid >> i & 1u);
        sharp += weights.x * value;
        soft += weights.y * value;
        totals += weights;
        low = weights.y > 0.0 ? min(low, value) : low;
        high = weights.y > 0.0 ? max(high, value) : high;
    }
    return totals.y > 0.0 ? min(max(sharp + (1.0 - totals.x) * soft / totals.y, low), high) : vec4(0.0);
}

// A sampler would also read the storage's padding, and even a weight of 0 lets NaN through.
vec4 bilinear(sampler2D past, vec2 at)
{
    vec2 corner = clamp(at - 0.5, vec2(0.0), vec2(size - 1)), blend = fract(corner);
    ivec2 low = clamp(ivec2(corner), ivec2(0), size - 1), high = min(low + 1, size - 1);
    return mix(mix(texelFetch(past, low, 0), texelFetch(past, ivec2(high.x, low.y), 0), blend.x),
               mix(texelFetch(past, ivec2(low.x, high.y), 0), texelFetch(past, high, 0), blend.x), blend.y);
}

float reflectance(Surface s)
{
    return luminance(material_f0(s.material));
}

// By what angle the former reflection at a point missed what this pixel's hits.
float aim_error(Surface s, vec2 at, float reach)
{
    vec4 place = bilinear(past_places, at);
    vec3 former = reflect(-unit(eye_before.xyz - place.xyz * eye_before.w), unit(bilinear(past_facings, at).xyz));
    vec3 wanted = reflect(-toward_eye(s.position), s.smooth_normal) + (s.position + origin_shift - place.xyz) / reach;
    return distance(former, unit(wanted));
}

// Where the pixel's reflection was, and in z for how many frames that can be believed. A curved mirror holds its image
// near its surface. An image is carried along by a ball that flies, but not by one that spins or a floor that slides.
vec3 reflection_source(Surface s, vec2 centre, vec3 place, Around around)
{
    float reach = s.footprint / max(around.nearness, 1e-6);
    float behind = s.footprint / max(around.nearness + 2.0 * around.bend, 1e-6);
    vec3 view = toward_eye(s.position);
    vec3 image = s.position - view * behind * (1.0 - smoothstep(0.3, 0.8, s.material.roughness));
    vec2 left = centre - screen_shift(image, image + origin_shift).xy;
    vec2 carried = centre - screen_shift(image, image + (place - s.position)).xy;
    vec2 errors = vec2(aim_error(s, left, reach), aim_error(s, carried, reach));
    vec2 at = errors.x <= errors.y ? left : carried;

    float pixel_angle = s.footprint / (eye.w > 0.0 ? distance(eye.xyz, s.position) : reach);
    float blur = 0.5 * square(s.material.roughness) + 2.0 * around.bend + pixel_angle + around.nearness;
    // The reflection has the colour of the place that it is taken from.
    float tint = bilinear(past_facings, at).w, unlike = abs(tint - reflectance(s)) / (tint + reflectance(s) + TINY);
    return vec3(at, 1.0 / (min(errors.x, errors.y) / blur + 4.0 * unlike + 1e-6));
}

void main()
{
    ivec2 pixel;
    if (!grid_pixel(pixel))
        return;
    Around around = look_around(pixel);
    Surface s = surface_at(around.leader);
    vec4 shift = texelFetch(shifts, around.leader, 0);
    imageStore(out_places, pixel, vec4(s.position, shift.w));
    imageStore(out_facings, pixel, vec4(s.smooth_normal, reflectance(s)));

    vec4 surface = vec4(0.0), reflection = vec4(0.0), cover = vec4(0.0), sources = vec4(0.0), noise = vec4(0.0);
#ifndef AFRESH
    vec4 place = texelFetch(former_places, around.leader, 0);
    vec4 facing = texelFetch(former_facings, around.leader, 0);
    vec3 normal = facing.xyz;
    vec2 centre = vec2(pixel) + 0.5, at = still ? centre : shift.z > 0.0 ? centre - shift.xy : vec2(-4.0);
    Taps taps = taps_at(at, place, normal, s.footprint);
    surface = resample(past_surface, taps);
    cover = resample(past_cover, taps);
    sources = vec4(bilinear(past_sources, at).rgb, around.outline ? -1.0 : facing.w > 0.0 ? 0.0 : s.material.roughness);

    bool with_surface = still || around.outline || s.footprint == 0.0;
    vec3 source = with_surface ? vec3(at, HUGE) : reflection_source(s, centre, place.xyz, around);
    reflection = resample(past_reflection, taps_at(source.xy, place, normal, s.footprint));
    reflection.w = min(reflection.w, source.z * frame_samples);
    noise = vec4(bilinear(past_noise, at).xy, bilinear(past_noise, source.xy).zw);
#endif
    imageStore(out_surface, pixel, surface);
    imageStore(out_reflection, pixel, reflection);
    imageStore(out_cover, pixel, cover);
    imageStore(out_sources, pixel, sources);
    imageStore(out_noise, pixel, noise);
}
