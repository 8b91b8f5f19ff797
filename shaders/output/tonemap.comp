#version 450
// variants: SKY TONEMAP_KIND=2
// Makes an image of light from the linear picture: background, exposure, tone map and the sRGB curve.

#include "lib/grid.glsl"
#include "gpu_scene/sky.glsl"
#include "lib/tonemap.glsl"
#include "lib/view.glsl"

uniform sampler2D picture, cover;
uniform float gain;
uniform bool linear;
uniform vec4 backdrop; // shown exactly; clear for a transparent background
uniform writeonly image2D out_image;

#ifndef TONEMAP_KIND
#define TONEMAP_KIND 0
#endif

void main()
{
    ivec2 pixel;
    if (!grid_pixel(pixel))
        return;
    vec3 light = texelFetch(picture, pixel, 0).rgb;
    vec4 hidden = clamp(texelFetch(cover, pixel, 0), 0.0, 1.0);
#ifdef SKY
    light += sky_sharp(view_direction(vec2(pixel) + 0.5)) * (1.0 - hidden.rgb);
    hidden = vec4(1.0);
#endif
    light = min(light * gain, 3e38);
    // Glass and catchers hide little, but where they shine they must be opaque enough to carry that light.
    float alpha = max(greatest(hidden.rgb), min(greatest(light), hidden.a));
    if (!linear)
        light = tonemap(TONEMAP_KIND, light / max(alpha, TINY)) * alpha;
    // One alpha cannot tint what is behind, so with no backdrop, coloured glass is shown as if before white.
    vec4 color = backdrop.a > 0.0 ? vec4(light + backdrop.rgb * (1.0 - hidden.rgb), 1.0)
                                  : vec4(light + greatest(hidden.rgb) - hidden.rgb, alpha);
    // EXR's alpha is premultiplied and PNG's is straight.
    imageStore(out_image, pixel, linear ? color : vec4(srgb_encode(color.rgb / max(color.a, TINY)), color.a));
}
