#version 450
// Adds the light of the screens that use the `emitter_uv` model to each point's mean.

#include "lib/tiles.glsl"
#include "lighting/emitter_uv.glsl"

layout(rgba32f) uniform image2D mean_bounce;

void main()
{
    ivec2 pixel;
    if (!grid_pixel(pixel))
        return;
    Surface s = surface_at(pixel);
    vec4 mean = imageLoad(mean_bounce, pixel);
    for (int i = s.footprint > 0.0 ? screen_count - 1 : -1; i >= 0; i--) {
        vec3 light = emitter_uv_light(screen_fetch(i), s);
        mean += vec4(light, luminance(light));
    }
    imageStore(mean_bounce, pixel, mean);
}
