// A ray's walk through a tree of renderer/scene/accel/bvh4.h. llvmpipe waits on each step's result for longer than it
// takes to test a box, so a step tests four.
//
// The loops test at their ends, since llvmpipe runs a body once more to leave from its start. But Mesa 22 goes on
// overwriting what such a loop has made for a lane that has left, unless it is set on the way out. So each loop of the trees
// has two exits, and they give every result in different ways.

#include "gpu_scene/bvh_shapes.glsl"

ROW(BvhNode, bvh_node_read, BVH_NODE_ROW)

const int BOX_SLACK = 16; // in units of the last place: rounding must not lose a box
const int NOT_MET = 0x7fffffff;

// For a tree of instances and, above it, one of triangles.
uint cursor_stack[2 * BVH_MOST_LEVELS + 1];

struct Cursor {
    vec3 origin, inverse_direction;
    int root;
    int node;     // the next to test, or -1 at the end
    uint waiting; // the first row of some siblings times 128; then a 1, and two bits for each still to test, nearest last
    int depth;    // of the stack
};

Cursor cursor_begin(vec3 origin, vec3 direction, int root, int depth)
{
    return Cursor(origin, inverse_direction_of(direction), max(root, 0), root < 0 ? -1 : 0, 0u, depth);
}

Cursor cursor_ended(Cursor c)
{
    return Cursor(c.origin, c.inverse_direction, c.root, -1, 0u, 0);
}

vec4 bytes_of(uint word)
{
    return vec4(ivec4(uvec4(word, word >> 8, word >> 16, word >> 24) & 255u));
}

// Distances are compared by their bits, which orders all that are not negative, and spares llvmpipe its care for NaNs.
void node_clip(uint low, uint high, float start, float step_size, bool backward, inout ivec4 enter, inout ivec4 leave)
{
    enter = max(floatBitsToInt(start + step_size * bytes_of(backward ? high : low)), enter);
    leave = min(floatBitsToInt(start + step_size * bytes_of(backward ? low : high)), leave);
}

ivec2 ordered(ivec2 pair)
{
    return ivec2(min(pair.x, pair.y), max(pair.x, pair.y));
}

// Goes to the nearest of the child nodes that were met, or else to a node that waits. A key is a distance and a slot.
void cursor_advance(inout Cursor c, int first_child, ivec4 keys)
{
    keys = ivec4(ordered(keys.xy), ordered(keys.zw));
    keys = ivec4(ordered(keys.xz), ordered(keys.yw));
    keys.yz = ordered(keys.yz);
    int order = keys.w != NOT_MET ? 4 | keys.w & 3 : 1;
    order = keys.z != NOT_MET ? order << 2 | keys.z & 3 : 1;
    order = order << 2 | keys.y & 3;

    bool descends = keys.x != NOT_MET, pushed = keys.y != NOT_MET, last = (c.waiting & 0x70u) == 0u;
    bool popped = !descends && last && c.waiting != 0u;
    uint stored = cursor_stack[max(c.depth - 1, 0)];
    cursor_stack[c.depth] = c.waiting;
    c.node = descends ? first_child + (keys.x & 3) : c.waiting == 0u ? -1 : int((c.waiting >> 7) + (c.waiting & 3u));
    uint rest = descends ? c.waiting : c.waiting & ~127u | (c.waiting & 127u) >> 2;
    c.waiting = pushed ? uint(first_child) << 7 | uint(order) : popped ? stored : rest;
    c.depth += int(pushed) - int(popped);
}

// Tests a node's children. Returns the leaves that were met: their siblings' first row times 16 and a bit for each, or 0.
int cursor_step(inout Cursor c, usamplerBuffer rows, float reach)
{
    BvhNode n = bvh_node_read(rows, (c.root + max(c.node, 0)) * BVH_ROW_TEXELS);
    vec3 start = (n.origin - c.origin) * c.inverse_direction;
    vec3 steps = uintBitsToFloat(uvec3(n.steps_xy & 0xffff0000u, n.steps_xy << 16, n.step_z & 0xffff0000u)) * c.inverse_direction;
    ivec4 enter = ivec4(0), leave = ivec4(c.node >= 0 && reach > 0.0 ? floatBitsToInt(reach) : -BOX_SLACK);
    node_clip(n.low_x, n.high_x, start.x, steps.x, c.inverse_direction.x < 0.0, enter, leave);
    node_clip(n.low_y, n.high_y, start.y, steps.y, c.inverse_direction.y < 0.0, enter, leave);
    node_clip(n.low_z, n.high_z, start.z, steps.z, c.inverse_direction.z < 0.0, enter, leave);
    ivec4 bits = mix(ivec4(0), ivec4(1, 2, 4, 8), lessThan(enter, leave + BOX_SLACK));
    ivec4 keys = enter & ~3 | ivec4(0, 1, 2, 3);
    cursor_advance(c, n.first_child, mix(keys, ivec4(NOT_MET), equal(bits & int(n.step_z), ivec4(0))));
    int leaves = (bits.x | bits.y | bits.z | bits.w) & int(n.step_z >> 4);
    return leaves != 0 ? n.first_child << 4 | leaves : 0;
}

// Takes one of those leaves, and returns its first texel.
int leaves_take(inout int leaves, int root)
{
    int lowest = leaves & -leaves & 15, row = root + (leaves >> 4) + (lowest >> 1) - (lowest >> 3);
    leaves = (leaves & 15) == lowest ? 0 : leaves - lowest;
    return row * BVH_ROW_TEXELS;
}

// Goes on to the next leaves that the ray meets.
int cursor_leaves(inout Cursor c, usamplerBuffer rows, float reach)
{
    int found;
    for (;;) {
        int leaves = cursor_step(c, rows, reach);
        if (leaves != 0) {
            found = leaves;
            break;
        }
        if (c.node < 0) {
            found = 0;
            c = cursor_ended(c);
            break;
        }
    }
    return found;
}
