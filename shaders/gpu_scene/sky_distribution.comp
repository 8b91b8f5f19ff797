#version 450
// The mean luminance of a sky's map over each cell of a grid, as filtering spreads it.

#include "lib/grid.glsl"
#include "lib/math.glsl"

uniform sampler2D sky_map;
uniform ivec2 taps;
uniform writeonly image2D out_cells;

void main()
{
    ivec2 cell;
    if (!grid_pixel(cell))
        return;
    float mean = 0.0;
    for (int i = 0; i < taps.x * taps.y; i++) {
        vec2 within = (vec2(i % taps.x, i / taps.x) + 0.5) / vec2(taps);
        mean += luminance(textureLod(sky_map, (vec2(cell) + within) / vec2(size), 0.0).rgb) / float(taps.x * taps.y);
    }
    imageStore(out_cells, cell, vec4(mean));
}
