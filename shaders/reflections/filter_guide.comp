#version 450
// Prepares the reflection filter: what each pixel's lobe looks like, and how noisy its neighbourhood is.

#include "lib/gbuffer.glsl"
#include "lib/tiles.glsl"
#include "resources/tile_states.glsl"

layout(rgba32f) uniform readonly image2D sum_light, sum_moments, sum_albedo, sum_guide;
uniform float frames;
uniform writeonly image2D out_lobe;  // mirror direction, roughness; all 0 where no ray was sent
uniform writeonly image2D out_noise; // variance of one ray; nearness and roughness of its hits; variance over squared mean

void main()
{
    ivec2 pixel;
    if (!grid_pixel(pixel))
        return;
    float weight = luminance(imageLoad(sum_albedo, pixel).rgb);
    vec4 guide = imageLoad(sum_guide, pixel), position = texelFetch(gbuffer_position, pixel, 0);
    vec3 normal = unit(guide.xyz);

    vec4 light = vec4(0.0);
    vec3 moments = vec3(0.0);
    for (int i = 0; i < 9; i++) {
        ivec2 at = clamp(pixel + (ivec2(i % 3, i / 3) - 1 << tile_half_rate), ivec2(0), size - 1);
        light += imageLoad(sum_light, at);
        moments += imageLoad(sum_moments, at).xyz;
    }
    moments /= max(light.a, TINY);
    float variance = max(moments.x - square(luminance(light.rgb) / max(light.a, TINY)), 0.0);
    float fewer = frames / max(tile_state(pixel).ray_frames, 1.0); // rays than the filter is told of
    imageStore(out_lobe, pixel,
               weight > 0.0 ? vec4(reflect(-toward_eye(position.xyz), normal), guide.a / weight) : vec4(0.0));
    imageStore(out_noise, pixel, vec4(variance * fewer, moments.yz, variance * fewer / (moments.x - variance + TINY)));
}
