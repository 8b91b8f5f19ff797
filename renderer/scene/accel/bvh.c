/* Built top-down by the binned surface area heuristic (Wald 2007, "On fast Construction of SAH-based Bounding Volume
 * Hierarchies"). */
#include "scene/accel/bvh.h"

#include <stdlib.h>

#include "base/parallel.h"

/* Below SKEWED_DEPTH nodes are simply halved, which 2^32 items survive for 32 more levels. */
enum { BINS = 16, SKEWED_DEPTH = BVH_MAX_DEPTH - 34 };

/* Boxes are sorted by the three coordinates of their centres and by their size, which parts a wall from the furniture.
 */
enum { AXES = 4 };

/* For so few, trying more than the widest axis costs much and gains little. */
enum { FEW_BOXES = 12 };

/* Threads share subtrees, which are split until they are this small or this many. */
enum { TASK_SIZE = 8192, MOST_TASKS = 32 };

/* In vectors of four, which the processor joins in one step. */
typedef struct {
    vec4s min, max;
} wide_box;

/* The boxes are sorted along with their indices, so that building reads memory in order. */
typedef struct {
    wide_box box;
    vec4s key;
    uint32_t index;
} entry;

typedef struct {
    uint32_t node, first, count;
    uint32_t descendants; /* where its share of the nodes begins, so that threads need not agree on it */
    int depth;
} subtree;

typedef struct {
    bvh *tree;
    entry *entries;
    uint32_t leaf_size;
    subtree tasks[MOST_TASKS];
} builder;

typedef struct {
    vec4s start, scale;
    int count;
    int first_axis, end_axis;
} binning;

typedef struct {
    int axis, bin; /* the first bin of the right side, or 0 if the boxes cannot be told apart */
    double cost;
} split;

static inline wide_box wide_empty(void)
{
    return (wide_box){glms_vec4_broadcast(FLT_MAX), glms_vec4_broadcast(-FLT_MAX)};
}

static inline void wide_grow(wide_box *box, wide_box *by)
{
    glm_vec4_minv(by->min.raw, box->min.raw, box->min.raw);
    glm_vec4_maxv(by->max.raw, box->max.raw, box->max.raw);
}

static inline double half_area(const wide_box *box)
{
    double x = box->max.x - box->min.x, y = box->max.y - box->min.y, z = box->max.z - box->min.z;
    return x * y + (x + y) * z;
}

static entry entry_of(bounds box, size_t index)
{
    vec3s low = glms_vec3_scale(box.min, 0.5F), high = glms_vec3_scale(box.max, 0.5F);
    float size = glms_vec3_max(glms_vec3_sub(high, low));
    return (entry){{glms_vec4(box.min, 0), glms_vec4(box.max, 0)},
                   glms_vec4(glms_vec3_add(low, high), sqrtf(size > 0 ? size : 0)),
                   (uint32_t)index};
}

static binning binning_of(const wide_box *keys, uint32_t count)
{
    binning bins = {.start = keys->min, .count = count < BINS ? (int)count : BINS, .end_axis = AXES};
    for (int axis = 0; axis < AXES; axis++) {
        float size = keys->max.raw[axis] - keys->min.raw[axis];
        bins.scale.raw[axis] = size > 0 ? (float)bins.count / size : 0;
    }
    if (count <= FEW_BOXES) {
        vec4s size = glms_vec4_sub(keys->max, keys->min);
        bins.first_axis = size.z > size.x && size.z > size.y ? 2 : size.y > size.x;
        bins.end_axis = bins.first_axis + 1;
    }
    return bins;
}

/* What is not a number goes in the last bin. */
static inline int bin_of(const binning *bins, const entry *e, int axis)
{
    float place = (e->key.raw[axis] - bins->start.raw[axis]) * bins->scale.raw[axis], last = (float)bins->count - 1;
    return (int)(place < last ? place : last);
}

static void sweep_bins(wide_box *boxes, const uint32_t *counts, int bins, int axis, split *best)
{
    wide_box left = wide_empty(), right = left;
    double right_costs[BINS];
    uint32_t total = 0, passed = 0;
    for (int i = bins - 1; i >= 0; i--) {
        wide_grow(&right, &boxes[i]);
        total += counts[i];
        right_costs[i] = total * half_area(&right);
    }
    for (int i = 1; i < bins; i++) {
        wide_grow(&left, &boxes[i - 1]);
        passed += counts[i - 1];
        double cost = passed * half_area(&left) + right_costs[i];
        if (cost < best->cost && passed > 0 && passed < total)
            *best = (split){axis, i, cost};
    }
}

static split best_sah_split(entry *entries, uint32_t count, const binning *bins)
{
    wide_box boxes[AXES][BINS];
    uint32_t counts[AXES][BINS] = {0};
    for (int axis = bins->first_axis; axis < bins->end_axis; axis++)
        for (int i = 0; i < bins->count; i++)
            boxes[axis][i] = wide_empty();
    for (uint32_t i = 0; i < count; i++) {
        for (int axis = bins->first_axis; axis < bins->end_axis; axis++) {
            int bin = bin_of(bins, &entries[i], axis);
            wide_grow(&boxes[axis][bin], &entries[i].box);
            counts[axis][bin]++;
        }
    }
    split best = {.cost = INFINITY};
    for (int axis = bins->first_axis; axis < bins->end_axis; axis++)
        sweep_bins(boxes[axis], counts[axis], bins->count, axis, &best);
    return best;
}

/* Moves the left child's entries to the front, and returns their number. */
static uint32_t partition(entry *entries, uint32_t count, const wide_box *keys)
{
    binning bins = binning_of(keys, count);
    split best = best_sah_split(entries, count, &bins);
    if (!best.bin)
        return count / 2;
    uint32_t left = 0;
    for (uint32_t i = 0; i < count; i++) {
        entry moved = entries[i];
        entries[i] = entries[left];
        entries[left] = moved;
        left += bin_of(&bins, &moved, best.axis) < best.bin;
    }
    return left;
}

/* Makes the subtree's root. False if that is a leaf. */
static bool build_node(const builder *build, subtree s, subtree halves[2])
{
    entry *entries = build->entries + s.first;
    wide_box all = wide_empty(), keys = all;
    for (uint32_t i = 0; i < s.count; i++) {
        wide_grow(&all, &entries[i].box);
        wide_grow(&keys, &(wide_box){entries[i].key, entries[i].key});
    }
    bounds box = {glms_vec3(all.min), glms_vec3(all.max)};
    bool leaf = s.count <= build->leaf_size;
    build->tree->nodes[s.node] = leaf ? (bvh_node){box, s.first, s.count} : (bvh_node){box, s.descendants, 0};
    if (leaf)
        return false;
    uint32_t left = s.depth < SKEWED_DEPTH && s.count > 2 ? partition(entries, s.count, &keys) : s.count / 2;
    halves[0] = (subtree){s.descendants, s.first, left, s.descendants + 2, s.depth + 1};
    halves[1] = (subtree){s.descendants + 1, s.first + left, s.count - left, s.descendants + 2 * left, s.depth + 1};
    return true;
}

static void build_subtree(const builder *build, subtree s)
{
    subtree halves[2];
    if (!build_node(build, s, halves))
        return;
    build_subtree(build, halves[0]);
    build_subtree(build, halves[1]);
}

static bool build_task(void *context, size_t index, bool on_calling_thread)
{
    (void)on_calling_thread;
    const builder *build = context;
    build_subtree(build, build->tasks[index]);
    return true;
}

static void build_tasks(builder *build, subtree root)
{
    size_t count = 1;
    for (build->tasks[0] = root; count < MOST_TASKS; count++) {
        subtree *largest = build->tasks, halves[2];
        for (size_t i = 1; i < count; i++)
            largest = build->tasks[i].count > largest->count ? &build->tasks[i] : largest;
        if (largest->count <= TASK_SIZE || !build_node(build, *largest, halves))
            break;
        *largest = halves[0];
        build->tasks[count] = halves[1];
    }
    parallel_for(count, count - 1, build_task, build);
}

bool bvh_build(bounds (*box_of)(const void *items, size_t index), const void *items, size_t count, uint32_t leaf_size,
               bvh *out)
{
    *out = (bvh){0};
    if (!count)
        return true;
    out->nodes = calloc(2 * count, sizeof *out->nodes);
    out->items = calloc(count, sizeof *out->items);
    builder build = {.tree = out, .entries = calloc(count, sizeof(entry)), .leaf_size = leaf_size};
    bool allocated = out->nodes && out->items && build.entries;
    if (allocated) {
        for (size_t i = 0; i < count; i++)
            build.entries[i] = entry_of(box_of(items, i), i);
        out->node_count = 2 * count - 1;
        build_tasks(&build, (subtree){.count = (uint32_t)count, .descendants = 1});
        for (size_t i = 0; i < count; i++)
            out->items[i] = build.entries[i].index;
    }
    free(build.entries);
    return allocated;
}

void bvh_release(bvh *tree)
{
    free(tree->nodes);
    free(tree->items);
    *tree = (bvh){0};
}

void bvh_traversal_begin(bvh_traversal *walk, const bvh *tree, dvec3 origin, dvec3 direction)
{
    walk->nodes = tree->nodes;
    walk->origin = origin;
    /* A finite stand-in for 1/0 avoids 0 times infinity for a ray that lies in a box's face. */
    for (int i = 0; i < 3; i++)
        walk->inverse_direction.raw[i] = direction.raw[i] != 0 ? 1 / direction.raw[i] : 1e200;
    walk->stack_size = tree->node_count > 0;
    walk->stack[0] = 0;
}

/* Where the ray enters the box, or infinity. The slack keeps rounding from losing a box with no thickness. */
static inline double entry_distance(const bvh_traversal *walk, const bounds *box, double t_max)
{
    double enter = 0, leave = t_max;
    for (int i = 0; i < 3; i++) {
        double a = (box->min.raw[i] - walk->origin.raw[i]) * walk->inverse_direction.raw[i];
        double b = (box->max.raw[i] - walk->origin.raw[i]) * walk->inverse_direction.raw[i];
        double sooner = a < b ? a : b, later = a > b ? a : b;
        enter = sooner > enter ? sooner : enter;
        leave = later < leave ? later : leave;
    }
    return enter <= leave * (1 + 1e-12) ? enter : INFINITY;
}

const bvh_node *bvh_traversal_next(bvh_traversal *walk, double t_max)
{
    while (walk->stack_size) {
        const bvh_node *node = &walk->nodes[walk->stack[--walk->stack_size]];
        bool met = entry_distance(walk, &node->box, t_max) < INFINITY;
        while (met && !node->count) {
            double left = entry_distance(walk, &walk->nodes[node->first].box, t_max);
            double right = entry_distance(walk, &walk->nodes[node->first + 1].box, t_max);
            if (left < INFINITY && right < INFINITY)
                walk->stack[walk->stack_size++] = node->first + (left <= right);
            met = left < INFINITY || right < INFINITY;
            node = &walk->nodes[node->first + (right < left)];
        }
        if (met)
            return node;
    }
    return NULL;
}
