// Writes a point's means. At half rate it stands for the three points beside it too.

#include "lib/tiles.glsl"
#include "resources/irradiance.glsl"

layout(rgba32f) uniform image2D out_sky, out_bounce, out_moments;

void means_store(ivec2 pixel, Gathered means)
{
    int i = 0;
    do {
        ivec2 at = min(pixel + ivec2(i & 1, i >> 1), size - 1);
        imageStore(out_sky, at, means.sky);
        imageStore(out_bounce, at, means.bounce);
        imageStore(out_moments, at, means.moments);
    } while (++i < 4 * tile_half_rate);
}
