#version 450
// variants: UNLIT
// Turns the path tracer's sums into the linear picture, in place. The sums of catchers become the reflection sources.

#include "lib/grid.glsl"
#include "lib/view.glsl"

layout(rgba32f) uniform image2D sum_color, sum_odd, sum_reflection, sum_cover, sum_caught, sum_unlit;
uniform float samples;
uniform bool backdrop;

void main()
{
    ivec2 pixel;
    if (!grid_pixel(pixel))
        return;
    vec4 cover = imageLoad(sum_cover, pixel) / samples, caught = imageLoad(sum_caught, pixel) / samples;
    // A catcher hides as much of the background as other objects take of its light, and more where it reflects them.
    float shadow = caught.y > 0.0 ? saturate(0.9999 - caught.z / caught.y) * (backdrop ? catcher_fade(pixel, size) : 1.0) : 0.0;
    cover = clamp(cover + vec4(vec3(mix(min(caught.w, caught.x), caught.x, shadow)), 0.0), 0.0, 1.0);
    imageStore(sum_color, pixel, vec4(imageLoad(sum_color, pixel).rgb / samples, cover.a));
    imageStore(sum_odd, pixel, imageLoad(sum_odd, pixel) / max(floor(0.5 * samples), 1.0));
    imageStore(sum_reflection, pixel, vec4(imageLoad(sum_reflection, pixel).rgb / samples, cover.a));
#ifdef UNLIT
    imageStore(sum_unlit, pixel, imageLoad(sum_unlit, pixel) / samples);
#endif
    imageStore(sum_cover, pixel, cover);
    imageStore(sum_caught, pixel, vec4(0.0, cover.a, 0.0, cover.a));
}
