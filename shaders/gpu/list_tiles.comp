#version 450
// variants: AROUND EXCEPT GROUP_SIZE=256
// Stream compaction: lists the marked tiles for lib/tiles.glsl, with the arguments of their indirect dispatch. One work
// group does it. Each thread counts a run of tiles, and a prefix sum says where it writes them, so the order is fixed.

#include "tables/tiles.h"

#ifndef GROUP_SIZE
#define GROUP_SIZE 1024
#endif

layout(local_size_x = GROUP_SIZE) in;

uniform ivec2 size; // in tiles
uniform sampler2D marks, excepted;
uniform vec4 above; // a mark counts if it is greater in all channels
uniform uint dispatch_rows, serial;
uniform writeonly uimageBuffer out_list;

const uint THREADS = gl_WorkGroupSize.x, BLOCK = 32u, BLOCKS = THREADS / BLOCK;

shared uint starts[THREADS], block_starts[BLOCKS + 1u];

bool marked(ivec2 tile)
{
    return all(greaterThan(texelFetch(marks, clamp(tile, ivec2(0), size - 1), 0), above));
}

bool listed(ivec2 tile)
{
    bool found = marked(tile);
#ifdef AROUND
    for (int i = 0; i < 9; i++)
        found = found || marked(tile + ivec2(i % 3, i / 3) - 1);
#endif
#ifdef EXCEPT
    found = found && texelFetch(excepted, min(tile, size - 1), 0).x == 0.0;
#endif
    return found && tile.y < size.y;
}

// Rows come in TILE_INTERLEAVE passes over the grid, each of `rows` rows.
ivec2 next_tile(ivec2 tile, int rows)
{
    tile = tile.x + 1 < size.x ? ivec2(tile.x + 1, tile.y) : ivec2(0, tile.y + TILE_INTERLEAVE);
    tile.y -= tile.y >= rows * TILE_INTERLEAVE ? rows * TILE_INTERLEAVE - 1 : 0;
    return tile;
}

// The sum over the threads before this one. The total is left in the last of `block_starts`.
uint exclusive_sum(uint thread, uint count)
{
    starts[thread] = count;
    barrier();
    uint sum = 0u;
    for (uint i = thread * BLOCK; i < min((thread + 1u) * BLOCK, THREADS); i++) {
        uint own = starts[i];
        starts[i] = sum;
        sum += own;
    }
    if (thread < BLOCKS)
        block_starts[thread + 1u] = sum;
    barrier();
    sum = 0u;
    for (uint i = thread == 0u ? 0u : BLOCKS + 1u; i <= BLOCKS; i++) {
        sum += i > 0u ? block_starts[i] : 0u;
        block_starts[i] = sum;
    }
    barrier();
    return block_starts[thread / BLOCK] + starts[thread];
}

uint header_word(uint word, uint count)
{
    uint tiles_across = dispatch_rows * uint(word < uint(TILE_LIST_HALF_RATE) ? TILES_PER_GROUP : 4 * TILES_PER_GROUP);
    uvec3 groups = uvec3((count + tiles_across - 1u) / tiles_across, dispatch_rows, 1u);
    return word == uint(TILE_LIST_COUNT) ? count : word == uint(TILE_LIST_REPORT) ? 2u * serial + min(count, 1u) : groups[word % 3u];
}

void main()
{
    uint thread = gl_LocalInvocationIndex;
    int rows = (size.y + TILE_INTERLEAVE - 1) / TILE_INTERLEAVE, total = size.x * rows * TILE_INTERLEAVE;
    int run = (total - 1) / int(THREADS) + 1, first = int(thread) * run, end = min(first + run, total);
    int row = first / size.x;
    ivec2 start = ivec2(first - row * size.x, row % rows * TILE_INTERLEAVE + row / rows), tile = start;
    uint count = 0u;
    for (int i = first; i < end; i++, tile = next_tile(tile, rows))
        count += uint(listed(tile));

    int at = TILE_LIST_FIRST + int(exclusive_sum(thread, count)), stop = at + int(count);
    for (tile = start; at < stop; tile = next_tile(tile, rows))
        if (listed(tile))
            imageStore(out_list, at++, uvec4(tile.x | tile.y << 16));

    count = block_starts[BLOCKS];
    for (uint i = thread; i < uint(4 * TILES_PER_GROUP) * dispatch_rows; i += THREADS)
        imageStore(out_list, TILE_LIST_FIRST + int(count + i), uvec4(NO_TILE));
    if (thread < uint(TILE_LIST_FIRST))
        imageStore(out_list, int(thread), uvec4(header_word(thread, count)));
}
