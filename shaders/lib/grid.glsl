// The grid that a compute pass runs over.
//
// llvmpipe runs both sides of every branch, and every loop at least once; only a loop that all lanes have left saves
// time. So rare work sits in a loop or behind a macro. An image load costs it less than half a texel fetch, so the hot
// loops read images, of which a program may have eight.

layout(local_size_x = 16, local_size_y = 16) in;

uniform ivec2 size;

// False for the invocations that pad the last work groups.
bool grid_pixel(out ivec2 pixel)
{
    pixel = ivec2(gl_GlobalInvocationID.xy);
    return all(lessThan(pixel, size));
}
