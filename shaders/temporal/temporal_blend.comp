#version 450
// Averages a frame with its reprojected past, as far as the two still agree. Reflections and the rest of the light,
// which stays on its surface, are judged apart.
//
// A frame is already filtered, so its noise comes in blotches that a pixel's neighbours do not reveal. Each pixel
// therefore learns its noise from how much one frame differs from the next.

#include "lib/grid.glsl"
#include "lib/math.glsl"

uniform sampler2D new_color, new_reflection, new_cover, new_sources;
uniform sampler2D past_surface, past_reflection, past_cover, past_sources, past_noise;
uniform bool still; // nothing has changed, so every difference is noise
uniform bool light_may_change;
uniform float frame_samples, most_frames, tolerance;
// How many deviations of a window's differences the jitter of an edge may add to their mean: within a surface, and on
// an outline. One row of three makes 0.71.
uniform vec2 jitter_allowances;

uniform writeonly image2D out_color, out_surface, out_reflection, out_cover, out_sources;
uniform writeonly image2D out_noise; // for surface and reflection: the frame's own level, and its usual step

// Three by three pixels: the range and the sum of the new values, and how they differ from the past where there is one.
struct Window {
    vec3 low, high, sum, differences, squares;
    float count;
};

const Window EMPTY = Window(vec3(HUGE), vec3(-HUGE), vec3(0.0), vec3(0.0), vec3(0.0), 0.0);

void window_add(inout Window w, vec3 now, vec4 past)
{
    vec3 difference = past.w > 0.0 ? clamp(now - past.rgb, -1e15, 1e15) : vec3(0.0);
    w = Window(min(w.low, now), max(w.high, now), w.sum + now, w.differences + difference,
               w.squares + difference * difference, w.count + float(past.w > 0.0));
}

float level_of(Window w)
{
    return dot(w.sum, vec3(1.0 / 27.0));
}

// 1 while the past is within `slack` of the frame, beyond what the jitter of edges explains; 0 from twice that.
float agreement(Window w, float slack, float jitter_allowance)
{
    vec3 mean = w.differences / max(w.count, 1.0);
    vec3 spread = sqrt(max(w.squares / max(w.count, 1.0) - mean * mean, 0.0));
    vec3 excess = max(abs(mean) - jitter_allowance * spread, 0.0);
    float apart = max(dot(excess, vec3(1.0 / 3.0)), 0.5 * greatest(excess));
    return saturate(2.0 - apart / (slack + TINY));
}

// Holds the past to the frame's range, and cuts its count of samples where the light has changed.
// While only the camera moves, light that is `broad` has not changed. Few rays may find a lamp, and holding their mean
// to the frames that miss would darken it.
vec4 believed(vec4 past, Window w, float usual_step, float jitter_allowance, float broad)
{
    float level = level_of(w), slack = tolerance * usual_step + 0.01 * level;
    // What was noise in the light must not linger in the dark.
    slack = min(slack, 0.3 * tolerance * level);
    vec3 held = clamp(past.rgb, w.low - slack, w.high + slack);
    float trust = agreement(w, slack, jitter_allowance) * saturate(2.0 - greatest(abs(held - past.rgb)) / (slack + 0.5 * greatest(w.high - w.low) + TINY));
    past.w = min(past.w, most_frames * frame_samples);
    return mix(vec4(held, past.w * trust), past, still ? 1.0 : light_may_change ? 0.0 : broad);
}

// The window's range already allows for noise between pixels. One great step is a change of light, and counts little.
vec2 learn_noise(vec2 noise, Window w, float past_samples)
{
    float level = level_of(w), unexplained = abs(level - noise.x) - 0.1 * dot(w.high - w.low, vec3(1.0));
    float taken = clamp(unexplained, 0.0, 3.0 * noise.y + 0.05 * level);
    return vec2(level, past_samples > 0.0 ? mix(noise.y, taken, 0.25) : 0.03 * level);
}

vec4 pool(vec4 past, vec4 now, float past_samples)
{
    return past_samples > 0.0 ? mix(past, now, frame_samples / (past_samples + frame_samples)) : now;
}

void main()
{
    ivec2 pixel;
    if (!grid_pixel(pixel))
        return;
    Window surfaces = EMPTY, reflections = EMPTY, covers = EMPTY;
    for (int i = 0; i < 9; i++) {
        ivec2 at = clamp(pixel + ivec2(i % 3, i / 3) - 1, ivec2(0), size - 1);
        vec3 reflected = texelFetch(new_reflection, at, 0).rgb;
        vec4 past = texelFetch(past_surface, at, 0);
        window_add(surfaces, max(texelFetch(new_color, at, 0).rgb - reflected, 0.0), past);
        window_add(reflections, reflected, texelFetch(past_reflection, at, 0));
        window_add(covers, texelFetch(new_cover, at, 0).rgb, vec4(texelFetch(past_cover, at, 0).rgb, past.w));
    }
    vec4 noise = texelFetch(past_noise, pixel, 0), cover = texelFetch(past_cover, pixel, 0);
    vec4 surface = texelFetch(past_surface, pixel, 0), reflection = texelFetch(past_reflection, pixel, 0);
    imageStore(out_noise, pixel, vec4(learn_noise(noise.xy, surfaces, surface.w), learn_noise(noise.zw, reflections, reflection.w)));
    vec4 sources = texelFetch(past_sources, pixel, 0);
    float allowance = sources.w < 0.0 ? jitter_allowances.y : jitter_allowances.x;
    // A catcher's shadows are in the cover. Where that is all or nothing, it has no noise.
    float covered = saturate(level_of(covers));
    vec4 held_cover = believed(vec4(cover.rgb, surface.w), covers, 0.1 * sqrt(covered * (1.0 - covered)), allowance, 0.0);
    surface = believed(surface, surfaces, noise.y, allowance, smoothstep(0.5, 0.8, sources.w));
    surface.w = min(surface.w, held_cover.w);
    reflection = believed(reflection, reflections, noise.w, allowance, smoothstep(0.08, 0.25, sources.w));

    vec4 color = texelFetch(new_color, pixel, 0), reflected = texelFetch(new_reflection, pixel, 0);
    surface.rgb = pool(surface, color - reflected, surface.w).rgb;
    reflection.rgb = pool(reflection, reflected, reflection.w).rgb;
    cover = pool(vec4(held_cover.rgb, cover.a), texelFetch(new_cover, pixel, 0), surface.w);
    imageStore(out_color, pixel, vec4(max(surface.rgb + reflection.rgb, 0.0), cover.a));
    imageStore(out_surface, pixel, vec4(surface.rgb, surface.w + frame_samples));
    imageStore(out_reflection, pixel, vec4(reflection.rgb, reflection.w + frame_samples));
    imageStore(out_cover, pixel, cover);
    imageStore(out_sources, pixel, vec4(pool(sources, texelFetch(new_sources, pixel, 0), surface.w).rgb, cover.a));
}
