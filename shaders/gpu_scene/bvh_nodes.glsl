// A ray's walk through a tree of renderer/scene/accel/bvh4.h. llvmpipe waits on each step's result for longer than it
// takes to test a box, so a step tests four.
//
// The loops test at their ends, since llvmpipe runs a body once more to leave from its start. But Mesa 22 goes on
// overwriting what such a loop has made for a lane that has left, unless it is set on the way out. So each loop of the trees
// has two exits, and they give every result in different ways.

#include "gpu_scene/bvh_shapes.glsl"

const int NODE_STRIDE = 7;
const float BOX_SLACK = 1.000001; // rounding must not lose a box

// For a tree of instances and, above it, one of triangles: each takes half of BOX_TREE_MAX_DEPTH.
int cursor_stack[72];

struct Cursor {
    vec3 origin, inverse_direction;
    int root;
    int node;    // the next to test, or -1 at the end
    int waiting; // the first of some siblings, times 16, and a bit for each that is still to be tested
    int depth;   // of the stack
};

Cursor cursor_begin(vec3 origin, vec3 direction, int root, int depth)
{
    return Cursor(origin, inverse_direction_of(direction), max(root, 0), root < 0 ? -1 : 0, 0, depth);
}

void node_clip(usamplerBuffer nodes, int row, float origin, float inverse_direction, inout vec4 enter, inout vec4 leave)
{
    int backward = inverse_direction < 0.0 ? 1 : 0;
    enter = max((uintBitsToFloat(texelFetch(nodes, row + backward)) - origin) * inverse_direction, enter);
    leave = min((uintBitsToFloat(texelFetch(nodes, row + 1 - backward)) - origin) * inverse_direction, leave);
}

// Goes to the nearest of the child nodes that were met, or else to a node that waits. `enter` is HUGE for the others.
void cursor_advance(inout Cursor c, int first_child, vec4 enter)
{
    ivec4 bits = mix(ivec4(0), ivec4(1, 2, 4, 8), lessThan(enter, vec4(HUGE)));
    ivec4 keys = floatBitsToInt(enter) & 0x7ffffffc | ivec4(0, 1, 2, 3);
    int met = bits.x | bits.y | bits.z | bits.w, lowest = c.waiting & -c.waiting & 15;
    int slot = met != 0 ? min(min(keys.x, keys.y), min(keys.z, keys.w)) & 3 : (lowest >> 1) - (lowest >> 3);
    int siblings = met != 0 ? first_child << 4 | met : c.waiting, rest = siblings & ~(1 << slot);
    bool more = (rest & 15) != 0, pushed = met != 0 && more, popped = met == 0 && !more && lowest != 0;
    int stored = cursor_stack[max(c.depth - 1, 0)];
    cursor_stack[c.depth] = c.waiting;
    c.node = siblings == 0 ? -1 : (siblings >> 4) + slot;
    c.waiting = more ? rest : popped ? stored : c.waiting;
    c.depth += int(pushed) - int(popped);
}

ivec4 leaves_add(ivec4 leaves, int link, bool met, uvec2 filtered)
{
    return met && link >= 0 && (uint(link) & filtered.x) == filtered.y ? ivec4(link, leaves.xyz) : leaves;
}

// The next leaves whose boxes the ray meets and whose labels, masked by `filtered.x`, are `filtered.y`; then -1s.
ivec4 cursor_leaves(inout Cursor c, usamplerBuffer nodes, float reach, uvec2 filtered)
{
    ivec4 found;
    for (;;) {
        int row = (c.root + max(c.node, 0)) * NODE_STRIDE;
        vec4 enter = vec4(0.0), leave = vec4(c.node < 0 ? 0.0 : reach);
        node_clip(nodes, row, c.origin.x, c.inverse_direction.x, enter, leave);
        node_clip(nodes, row + 2, c.origin.y, c.inverse_direction.y, enter, leave);
        node_clip(nodes, row + 4, c.origin.z, c.inverse_direction.z, enter, leave);
        ivec4 links = ivec4(texelFetch(nodes, row + 6));
        bvec4 met = lessThan(enter, leave * BOX_SLACK);
        cursor_advance(c, ~links.x, mix(vec4(HUGE), mix(vec4(HUGE), enter, lessThan(links, ivec4(0))), met));
        ivec4 leaves = leaves_add(leaves_add(ivec4(-1), links.x, met.x, filtered), links.y, met.y, filtered);
        leaves = leaves_add(leaves_add(leaves, links.z, met.z, filtered), links.w, met.w, filtered);
        if (leaves.x >= 0) {
            found = leaves;
            break;
        }
        if (c.node < 0) {
            found = ivec4(-1);
            c = Cursor(c.origin, c.inverse_direction, c.root, -1, 0, 0);
            break;
        }
    }
    return found;
}
