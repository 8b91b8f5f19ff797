// The grid of a compute pass that visits only a list of tiles. A skipped texel keeps what it held.
//
// Leaving work out of the dispatch is the only way to spare llvmpipe it (see grid.glsl).

#include "lib/table.glsl"
#include "tables/tiles.h"

layout(local_size_x = 256) in;

uniform ivec2 size;
TABLE(usamplerBuffer, uint, tile_list)
uniform int tile_half_rate; // 1 to visit only the first texel of every two by two

const ivec2 TILE = ivec2(8, 4);

// llvmpipe shades each run of eight threads together, and one run after another. Rays want a run to be four by two
// texels, so that they go the same way; a pass that only streams through memory wants whole rows, so without
// COMPACT_RUNS a work group takes its eight tiles row by row.
bool grid_pixel(out ivec2 pixel)
{
    int thread = int(gl_GlobalInvocationID.x + gl_WorkGroupID.y * gl_NumWorkGroups.x * gl_WorkGroupSize.x);
#ifdef COMPACT_RUNS
    ivec3 place = ivec3((thread & 3) | (thread >> 1 & 4), (thread >> 2 & 1) | (thread >> 3 & 2), thread >> 5);
#else
    ivec3 place = ivec3(thread & 7, thread >> 6 & 3, thread >> 8 << 3 | thread >> 3 & 7);
#endif
    place = tile_half_rate > 0 ? ivec3(2 * (thread & 3), thread >> 1 & 2, thread >> 3) : place;
    int tile = int(tile_list_at(TILE_LIST_FIRST + place.z));
    pixel = ivec2(tile & 0xffff, tile >> 16) * TILE + place.xy;
    return all(lessThan(pixel, size));
}
