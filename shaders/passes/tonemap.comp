#version 450
// Makes an image of light from the linear picture: background, exposure, tone map and the sRGB curve.

#include "lib/grid.glsl"
#include "lib/sky.glsl"
#include "lib/tonemap.glsl"
#include "lib/view.glsl"

uniform sampler2D picture;
uniform float gain;
uniform int tonemap_kind;
uniform bool linear, show_sky;
uniform vec4 backdrop; // shown exactly; clear for a transparent background
uniform writeonly image2D out_image;

void main()
{
    ivec2 pixel;
    if (!grid_pixel(pixel))
        return;
    vec4 color = texelFetch(picture, pixel, 0);
    if (show_sky)
        color = vec4(color.rgb + sky_sharp(view_direction(vec2(pixel) + 0.5)) * max(1.0 - color.a, 0.0), 1.0);
    color.rgb = min(color.rgb * gain, 3e38);
    if (!linear)
        color.rgb = tonemap(tonemap_kind, color.rgb / max(color.a, TINY)) * color.a;
    color += backdrop * max(1.0 - color.a, 0.0);
    // EXR's alpha is premultiplied and PNG's is straight.
    imageStore(out_image, pixel, linear ? color : vec4(srgb_encode(color.rgb / max(color.a, TINY)), color.a));
}
