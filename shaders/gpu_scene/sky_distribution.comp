#version 450
// variants: PEAKS
// The mean luminance of a sky's map over each cell of a grid, as filtering spreads it. With PEAKS, of what it has above a
// level, without its suns.

#include "lib/grid.glsl"
#include "lib/sampling.glsl"

uniform sampler2D sky_map;
uniform samplerCube sky_levels;
uniform float level;
uniform ivec2 taps;
uniform writeonly image2D out_cells;

vec3 light_at(vec2 uv)
{
#ifdef PEAKS
    vec2 polar = on_circle(0.5 * uv.y), around = on_circle(uv.x - 0.5) * polar.y;
    float blurred = max(log2(float(textureSize(sky_levels, 0).x) * 2.0 / float(size.y)), 0.0);
    return max(textureLod(sky_levels, vec3(around.x, polar.x, around.y), blurred).rgb - 0.7 * level, 0.0);
#else
    return textureLod(sky_map, uv, 0.0).rgb;
#endif
}

void main()
{
    ivec2 cell;
    if (!grid_pixel(cell))
        return;
    float mean = 0.0;
    for (int i = 0; i < taps.x * taps.y; i++) {
        vec2 within = (vec2(i % taps.x, i / taps.x) + 0.5) / vec2(taps);
        mean += luminance(light_at((vec2(cell) + within) / vec2(size))) / float(taps.x * taps.y);
    }
    imageStore(out_cells, cell, vec4(mean));
}
