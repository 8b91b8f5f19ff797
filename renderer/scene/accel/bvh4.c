/* The collapse of least surface area and the 8-bit boxes follow Ylitie, Karras and Laine 2017, "Efficient Incoherent
 * Ray Traversal on GPUs Through Compressed Wide BVHs". */
#include "scene/accel/bvh4.h"

#include <stdlib.h>
#include <string.h>

#include "scene/accel/bvh.h"

enum { WIDTH = 4 };

_Static_assert(2 * BVH_MOST_LEVELS >= BVH_MAX_DEPTH, "two binary levels to each must fit the shader's stack");

/* BVH_NODE_ROW. */
typedef struct {
    vec3s origin;
    uint32_t first_child;
    uint32_t low[3], steps_xy;
    uint32_t high[3], step_z;
} wide_node;

/* For a binary node that is given 1 to WIDTH slots of a wide one: the least area of all the wide nodes that it then
 * needs, and how many of the slots go to its left child; none if it stays whole. */
typedef struct {
    float costs[WIDTH - 1];
    uint8_t left_slots[WIDTH - 1]; /* from 2 slots */
    uint8_t height;
} choice;

typedef struct {
    bvh4_source source;
    bvh binary;
    choice *choices;
    bvh4 *out;
} collapser;

static double half_area(bounds box)
{
    dvec3 size = dvec3_sub(dvec3_widen(box.max), dvec3_widen(box.min));
    return size.x * size.y + size.y * size.z + size.z * size.x;
}

static choice choose(const choice *left, const choice *right, float area)
{
    choice c = {.height = 1 + (left->height > right->height ? left->height : right->height)};
    float shared[WIDTH - 1];
    for (int slots = 2; slots <= WIDTH; slots++) {
        for (int given = 1; given < slots; given++) {
            float cost = left->costs[given - 1] + right->costs[slots - given - 1];
            if (given == 1 || cost < shared[slots - 2]) {
                shared[slots - 2] = cost;
                c.left_slots[slots - 2] = (uint8_t)given;
            }
        }
    }
    c.costs[0] = area + shared[WIDTH - 2];
    for (int slots = 2; slots < WIDTH; slots++) {
        bool whole = c.costs[0] < shared[slots - 2];
        c.costs[slots - 1] = whole ? c.costs[0] : shared[slots - 2];
        c.left_slots[slots - 2] = whole ? 0 : c.left_slots[slots - 2];
    }
    return c;
}

static void choose_all(const collapser *w)
{
    const bvh_node *nodes = w->binary.nodes;
    double scale = 1 / (half_area(nodes->box) + DBL_MIN);
    for (size_t i = w->binary.node_count; i-- > 0;) {
        const choice *left = nodes[i].count ? NULL : &w->choices[nodes[i].first];
        if (left)
            w->choices[i] = choose(left, left + 1, (float)(scale * half_area(nodes[i].box)));
    }
}

/* Returns how many it found. `evenly` takes two whole levels, which halves the depth. */
static int gather_children(const collapser *w, uint32_t index, int slots, bool evenly, const bvh_node **children)
{
    const bvh_node *node = &w->binary.nodes[index];
    int left = node->count || slots == 1 ? 0 : evenly ? slots / 2 : w->choices[index].left_slots[slots - 2];
    *children = node;
    if (!left)
        return 1;
    int found = gather_children(w, node->first, left, evenly, children);
    return found + gather_children(w, node->first + 1, slots - left, evenly, children + found);
}

/* Returns the step, in the upper half of the word. Boxes and transforms are rounded separately, so what a box holds may
 * stick out a little, and the shader rounds too. */
static uint32_t quantise(wide_node *node, int axis, bounds all, const bvh_node *const *children, int count)
{
    float low = all.min.raw[axis], high = all.max.raw[axis], margin = 16 * FLT_EPSILON * (-low > high ? -low : high);
    float origin = node->origin.raw[axis] = low - margin, step = (high + margin - origin) / 255 + FLT_MIN;
    uint32_t bits;
    memcpy(&bits, &step, sizeof bits);
    bits = (bits | 0xffff) + 1;
    memcpy(&step, &bits, sizeof bits);
    for (int i = 0; i < count; i++) {
        float from = (children[i]->box.min.raw[axis] - margin - origin) / step;
        float to = (children[i]->box.max.raw[axis] + margin - origin) / step;
        node->low[axis] |= (from > 0 && from < 256 ? (uint32_t)from : 0) << 8 * i;
        node->high[axis] |= (to >= 0 && to < 255 ? (uint32_t)to + 1 : 255) << 8 * i;
    }
    return bits;
}

static void collapse(const collapser *w, const bvh_node *parent, bvh4_row *row, int level)
{
    const bvh_node *found[WIDTH], *children[WIDTH];
    uint32_t index = (uint32_t)(parent - w->binary.nodes);
    bool deep = level + 1 + w->choices[index].height / 2 > BVH_MOST_LEVELS;
    int count = gather_children(w, index, WIDTH, deep, found), inner = 0, last = count;
    for (int i = 0; i < count; i++)
        children[found[i]->count ? --last : inner++] = found[i];

    wide_node node = {.first_child = (uint32_t)w->out->count};
    uint32_t steps[3], nodes = (1U << inner) - 1, leaves = (1U << count) - 1 - nodes;
    for (int axis = 0; axis < 3; axis++)
        steps[axis] = quantise(&node, axis, parent->box, children, count);
    node.steps_xy = steps[0] | steps[1] >> 16;
    node.step_z = steps[2] | leaves << WIDTH | nodes;
    *row = (bvh4_row){0};
    memcpy(row, &node, sizeof node);

    bvh4_row *rows = &w->out->rows[node.first_child];
    w->out->count += count;
    for (int i = 0; i < count; i++) {
        if (i < inner)
            collapse(w, children[i], &rows[i], level + 1);
        else
            w->source.fill_leaf(w->source.items, w->binary.items[children[i]->first], &rows[i]);
    }
}

bvh4 *bvh4_build(bvh4_source source)
{
    collapser w = {.source = source};
    if (bvh_build(source.box_of, source.items, source.count, 1, &w.binary))
        w.choices = calloc(w.binary.node_count + 1, sizeof *w.choices);
    w.out = w.choices ? malloc(sizeof *w.out + (2 * source.count + 1) * sizeof(bvh4_row)) : NULL;
    if (w.out) {
        w.out->count = 1;
        w.out->rows[0] = (bvh4_row){0};
    }
    if (w.out && source.count > 0) {
        choose_all(&w);
        collapse(&w, w.binary.nodes, w.out->rows, 0);
    }
    free(w.choices);
    bvh_release(&w.binary);
    bvh4 *fitted = w.out ? realloc(w.out, sizeof *w.out + w.out->count * sizeof(bvh4_row)) : NULL;
    return fitted ? fitted : w.out;
}
