// The grid of a compute pass that visits only a list of blocks. A skipped texel keeps what it held.
//
// Leaving work out of the dispatch is the only way to spare llvmpipe it (see grid.glsl), and on a GPU one block is one
// warp.
#ifndef LIB_BLOCKS
#define LIB_BLOCKS

layout(local_size_x = 256) in;

uniform ivec2 size;
uniform usamplerBuffer block_list; // column + 65536 * row
uniform int block_count;

const ivec2 BLOCK = ivec2(8, 4);

bool grid_pixel(out ivec2 pixel)
{
    int thread = int(gl_GlobalInvocationID.x + gl_WorkGroupID.y * gl_NumWorkGroups.x * gl_WorkGroupSize.x);
    int index = thread >> 5, block = int(texelFetch(block_list, min(index, block_count - 1)).x);
    // Each run of eight threads, which llvmpipe shades together, is four by two texels.
    ivec2 within = ivec2((thread & 3) | (thread >> 1 & 4), (thread >> 2 & 1) | (thread >> 3 & 2));
    pixel = ivec2(block & 0xffff, block >> 16) * BLOCK + within;
    return index < block_count && all(lessThan(pixel, size));
}

#endif
