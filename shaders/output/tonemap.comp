#version 450
// variants: SKY TONEMAP_KIND=2 UNLIT MARKS EDGES DEFOCUSED
// Makes an image of light from the linear picture: background, exposure, tone map and the sRGB curve. MARKS marks the tiles that
// hold something far brighter than white, and EDGES does the pixels around those again.

#include "lib/tiles.glsl"
#include "gpu_scene/sky.glsl"
#include "lib/tonemap.glsl"
#include "lib/view.glsl"

uniform sampler2D picture, cover, unlit;
uniform float gain;
uniform bool linear;
uniform vec4 backdrop; // shown exactly; clear for a transparent background
uniform writeonly image2D out_image, out_marks;

#ifndef TONEMAP_KIND
#define TONEMAP_KIND 0
#endif

const float BRIGHT = 1.2;     // from here on, an edge's share of a pixel is lost to the tone map
const float MID_GREY = 0.216; // sRGB 128

// Both `lit` and `unlit` are premultiplied, and their alphas add up to the pixel's.
struct Exposed {
    vec4 lit, unlit;
    vec3 hidden; // of the backdrop
};

Exposed exposed_at(ivec2 pixel, vec3 sky)
{
    pixel = clamp(pixel, ivec2(0), size - 1);
    vec3 light = texelFetch(picture, pixel, 0).rgb;
    vec4 hidden = clamp(texelFetch(cover, pixel, 0), 0.0, 1.0), plain = vec4(0.0);
#ifdef SKY
    light += sky * (1.0 - hidden.rgb);
    hidden = vec4(1.0);
#endif
#ifdef UNLIT
    plain = texelFetch(unlit, pixel, 0);
#endif
    light = min(light * gain, 3e38);
    // Glass and catchers hide little, but where they shine they must be opaque enough to carry that light.
    float alpha = max(greatest(hidden.rgb) - plain.a, min(greatest(light), hidden.a - plain.a));
    return Exposed(vec4(light, max(alpha, 0.0)), plain, hidden.rgb);
}

vec3 straight(vec4 premultiplied)
{
    return min(premultiplied.rgb / max(premultiplied.a, TINY), 1e6);
}

#ifdef EDGES

// A pixel that is a tenth of a lamp has a mean far above white, but should look a tenth as bright as the lamp. The picture holds
// only the mean, so the neighbours say what it is made of: the brightest of them, and a rest about as dim as the dimmest.
vec3 tonemap_pixel(vec3 own, ivec2 pixel, vec3 sky)
{
    vec3 bright = vec3(0.0);
    vec4 dim = vec4(0.0);
    float second = 0.0;
    ivec2 toward = ivec2(0);
    for (int i = 0; i < 9; i++) {
        ivec2 offset = ivec2(i % 3, i / 3) - 1;
        vec4 lit = exposed_at(pixel + offset, sky).lit;
        vec3 light = lit.a > 0.01 ? straight(lit) : own;
        float level = greatest(light), peak = greatest(bright);
        dim += vec4(light, 1.0) / square(square(1.0 + level));
        second = max(second, min(level, peak));
        toward = level > peak ? offset : toward;
        bright = level > peak ? light : bright;
    }
    // A lone glint is no edge, and nor is a slope that climbs on beyond the neighbour.
    float peak = max(greatest(bright), TINY), beyond = greatest(straight(exposed_at(pixel + 2 * toward, sky).lit));
    float edge = smoothstep(BRIGHT, 2.0 * BRIGHT, peak) * smoothstep(0.2, 0.45, second / peak) * (1.0 - smoothstep(1.5, 3.0, beyond / peak));
    float least = luminance(dim.rgb) / dim.a;
    float share = (luminance(own) - least) / max(luminance(bright) - least, 1e-3);
    // No channel of the rest may be negative.
    share = clamp(min(share, -greatest(-(own + 1e-3 * peak) / (bright + 1e-3 * peak))), 0.0, 0.999);
    vec3 rest = max(own - share * bright, 0.0) / (1.0 - share);
    return mix(tonemap(TONEMAP_KIND, own), mix(tonemap(TONEMAP_KIND, rest), tonemap(TONEMAP_KIND, bright), share), edge);
}

#else

vec3 tonemap_pixel(vec3 own, ivec2 pixel, vec3 sky)
{
#ifdef MARKS
    if (greatest(own) > BRIGHT)
        imageStore(out_marks, pixel / TILE, vec4(1.0));
#endif
    return tonemap(TONEMAP_KIND, own);
}

#endif

void main()
{
    ivec2 pixel;
    if (!grid_pixel(pixel))
        return;
    vec3 sky = vec3(0.0);
#ifdef SKY
#ifdef DEFOCUSED
    const int TAPS = 128;
    for (int i = 0; i < TAPS; i++) {
        vec3 offset = lens_offset(sobol(z_order(pixel & 15) * uint(TAPS) + uint(i), 0u));
        sky += sky_sharp(view_direction(vec2(pixel) + 0.5) - offset / view_lens.y) / float(TAPS);
    }
#else
    sky = sky_sharp(view_direction(vec2(pixel) + 0.5));
#endif
#endif
    Exposed e = exposed_at(pixel, sky);
    vec3 light = e.unlit.rgb + (linear ? e.lit.rgb : tonemap_pixel(straight(e.lit), pixel, sky) * e.lit.a);
    // One alpha cannot tint what is behind, so with no backdrop, coloured glass is made right before mid grey.
    vec4 color = backdrop.a > 0.0 ? vec4(light + backdrop.rgb * (1.0 - e.hidden), 1.0)
                                  : vec4(light + MID_GREY * (greatest(e.hidden) - e.hidden), min(e.lit.a + e.unlit.a, 1.0));
    // EXR's alpha is premultiplied and PNG's is straight.
    imageStore(out_image, pixel, linear ? color : vec4(srgb_encode(color.rgb / max(color.a, TINY)), color.a));
}
