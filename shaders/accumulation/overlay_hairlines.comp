#version 450
// variants: LAY
// Adds the lines and points of one jittered frame to their mean. With LAY, puts that mean over a picture that has none.

#include "gpu_scene/geometry.glsl"
#include "lib/grid.glsl"

uniform usampler2D visibility;
uniform float frame_share;
layout(rgba32f) uniform image2D mean, out_color, out_reflection, out_cover, out_unlit;

void main()
{
    ivec2 pixel;
    if (!grid_pixel(pixel))
        return;
    vec4 lines = imageLoad(mean, pixel);
#ifdef LAY
    float left = 1.0 - lines.a;
    imageStore(out_color, pixel, imageLoad(out_color, pixel) * left);
    imageStore(out_reflection, pixel, imageLoad(out_reflection, pixel) * left);
    imageStore(out_cover, pixel, imageLoad(out_cover, pixel) * left + lines.a);
    imageStore(out_unlit, pixel, imageLoad(out_unlit, pixel) * left + lines);
#else
    ivec2 visible = ivec2(texelFetch(visibility, pixel, 0).xy);
    if (visible.x > 0 && triangle_fetch(visible.x - 1, visible.y).edge_2 == vec3(0.0))
        imageStore(mean, pixel, lines + vec4(surface_at(pixel).emission, 1.0) * frame_share);
#endif
}
