#version 450
// The geometric mean of the cells' indirect light, which a bright window does not sway. One work group adds it up, in a
// fixed order, and stores it after the cache's eyes.

layout(local_size_x = 1024) in;

layout(rgba32f) uniform readonly image2D cache_indirect;
uniform ivec2 size;
uniform int cache_eye_count;
uniform writeonly imageBuffer out_eyes;

#include "tables/lights.h"

const int THREADS = int(gl_WorkGroupSize.x), BLOCK = 32;

shared vec2 partial[THREADS]; // weighted logarithms, and weights

void add_up(int first, int count, int stride)
{
    vec2 sum = vec2(0.0);
    for (int i = 0; i < count; i++)
        sum += partial[first + i * stride];
    if (count > 0)
        partial[first] = sum;
}

void main()
{
    int thread = int(gl_LocalInvocationIndex);
    vec2 sum = vec2(0.0);
    for (int slot = thread; slot < size.x * size.y; slot += THREADS) {
        vec4 cell = imageLoad(cache_indirect, ivec2(slot % CACHE_ROW_SLOTS, slot / CACHE_ROW_SLOTS));
        float light = (cell.r + cell.g + cell.b) / 3.0;
        sum += light > 0.0 ? cell.w * vec2(log2(light), 1.0) : vec2(0.0);
    }
    partial[thread] = sum;
    barrier();
    add_up(thread, thread < BLOCK ? THREADS / BLOCK : 0, BLOCK);
    barrier();
    add_up(thread, thread == 0 ? BLOCK : 0, 1);
    if (thread == 0)
        imageStore(out_eyes, cache_eye_count, vec4(partial[0].y > 0.0 ? exp2(partial[0].x / partial[0].y) : 0.0));
}
