/* Built top-down by the binned surface area heuristic (Wald 2007, "On fast Construction of SAH-based Bounding Volume
 * Hierarchies"). */
#include "scene/accel/bvh.h"

#include <stdlib.h>

/* Below SKEWED_DEPTH nodes are simply halved, which 2^32 items survive for 32 more levels. */
enum { BINS = 16, SKEWED_DEPTH = BVH_MAX_DEPTH - 34 };

/* The boxes are sorted along with their indices, so that building reads memory in order. */
typedef struct {
    bounds box;
    uint32_t index;
} entry;

typedef struct {
    bvh *tree;
    entry *entries;
    uint32_t leaf_size;
} builder;

typedef struct {
    int axis;
    double start, scale;
} binning;

static double half_area(const bounds *box)
{
    dvec3 size = dvec3_sub(dvec3_widen(box->max), dvec3_widen(box->min));
    return size.x * size.y + size.y * size.z + size.z * size.x;
}

static binning binning_of(bounds centroids)
{
    dvec3 size = dvec3_sub(dvec3_widen(centroids.max), dvec3_widen(centroids.min));
    int axis = size.y > size.x ? 1 : 0;
    axis = size.z > size.raw[axis] ? 2 : axis;
    return (binning){axis, centroids.min.raw[axis], size.raw[axis] > 0 ? BINS / size.raw[axis] : 0};
}

static inline vec3s centroid_of(const bounds *box)
{
    return glms_vec3_add(glms_vec3_scale(box->min, 0.5f), glms_vec3_scale(box->max, 0.5f));
}

static inline int bin_of(const binning *bins, const bounds *box)
{
    double place = (centroid_of(box).raw[bins->axis] - bins->start) * bins->scale;
    return place < BINS ? (int)place : BINS - 1;
}

/* The first bin of the right side, by the surface area heuristic, or 0 if the items cannot be told apart. */
static int best_sah_split(const entry *entries, uint32_t count, const binning *bins)
{
    bounds boxes[BINS], left = bounds_empty(), right = left;
    uint32_t counts[BINS] = {0}, passed = 0;
    for (int i = 0; i < BINS; i++)
        boxes[i] = left;
    for (uint32_t i = 0; i < count; i++) {
        int bin = bin_of(bins, &entries[i].box);
        boxes[bin] = bounds_union(entries[i].box, boxes[bin]);
        counts[bin]++;
    }
    double right_costs[BINS], least = INFINITY;
    for (int i = BINS - 1; i > 0; i--) {
        right = bounds_union(boxes[i], right);
        passed += counts[i];
        right_costs[i] = passed * half_area(&right);
    }
    int split = 0;
    passed = 0;
    for (int i = 1; i < BINS; i++) {
        left = bounds_union(boxes[i - 1], left);
        passed += counts[i - 1];
        double cost = passed * half_area(&left) + right_costs[i];
        if (passed > 0 && passed < count && cost < least) {
            least = cost;
            split = i;
        }
    }
    return split;
}

/* Moves the left child's entries to the front, and returns their number. */
static uint32_t partition(entry *entries, uint32_t count, bounds centroids)
{
    binning bins = binning_of(centroids);
    int split = best_sah_split(entries, count, &bins);
    if (!split)
        return count / 2;
    uint32_t left = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (bin_of(&bins, &entries[i].box) >= split)
            continue;
        entry moved = entries[i];
        entries[i] = entries[left];
        entries[left++] = moved;
    }
    return left;
}

static void build_node(const builder *build, bvh_node *node, uint32_t first, uint32_t count, int depth)
{
    entry *entries = build->entries + first;
    bounds box = bounds_empty(), centroids = box;
    for (uint32_t i = 0; i < count; i++) {
        vec3s centroid = centroid_of(&entries[i].box);
        box = bounds_union(entries[i].box, box);
        centroids = bounds_union((bounds){centroid, centroid}, centroids);
    }
    if (count <= build->leaf_size) {
        *node = (bvh_node){box, first, count};
        return;
    }
    uint32_t left = depth < SKEWED_DEPTH ? partition(entries, count, centroids) : count / 2;
    *node = (bvh_node){box, (uint32_t)build->tree->node_count, 0};
    build->tree->node_count += 2;
    build_node(build, build->tree->nodes + node->first, first, left, depth + 1);
    build_node(build, build->tree->nodes + node->first + 1, first + left, count - left, depth + 1);
}

bool bvh_build(bounds (*box_of)(const void *items, size_t index), const void *items, size_t count, uint32_t leaf_size,
               bvh *out)
{
    *out = (bvh){0};
    if (!count)
        return true;
    out->nodes = calloc(2 * count, sizeof *out->nodes);
    out->items = calloc(count, sizeof *out->items);
    builder build = {out, calloc(count, sizeof(entry)), leaf_size};
    bool allocated = out->nodes && out->items && build.entries;
    if (allocated) {
        for (size_t i = 0; i < count; i++)
            build.entries[i] = (entry){box_of(items, i), (uint32_t)i};
        out->node_count = 1;
        build_node(&build, out->nodes, 0, (uint32_t)count, 0);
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
