#include "scene/accel/bvh4.h"

#include <float.h>
#include <stdlib.h>

#include "scene/accel/bvh.h"

typedef struct {
    bvh binary;
    const int32_t *labels;
    bvh4 *out;
} collapser;

/* Takes at least two levels, which halves the depth, and a third where there is room. Returns how many it found. */
static int gather_children(const bvh *binary, const bvh_node *parent, const bvh_node *children[4])
{
    const bvh_node *queue[7] = {parent};
    int first = 0, end = 1, leaves = 0;
    while (first < end) {
        const bvh_node *node = queue[first++];
        if (node->count || end == 7) {
            children[leaves++] = node;
        } else {
            queue[end++] = &binary->nodes[node->first];
            queue[end++] = &binary->nodes[node->first + 1];
        }
    }
    return leaves;
}

/* Boxes and transforms are rounded separately, so what a box holds may stick out a little. */
static void set_child(bvh4_node *node, int slot, bounds box, int32_t link)
{
    for (int axis = 0; axis < 3; axis++) {
        float low = box.min.raw[axis], high = box.max.raw[axis];
        float margin = 16 * FLT_EPSILON * (-low > high ? -low : high);
        node->planes[axis][0][slot] = low - margin;
        node->planes[axis][1][slot] = high + margin;
    }
    node->links[slot] = link;
}

static void collapse(const collapser *w, const bvh_node *parent, size_t place)
{
    const bvh_node *children[4], *inner[4];
    bvh4_node *node = &w->out->nodes[place];
    size_t first = w->out->count;
    int count = gather_children(&w->binary, parent, children), inner_count = 0, last = count;
    for (int i = 0; i < count; i++) {
        if (children[i]->count) {
            uint32_t item = w->binary.items[children[i]->first];
            set_child(node, --last, children[i]->box, w->labels ? w->labels[item] : (int32_t)item);
        } else {
            set_child(node, inner_count, children[i]->box, ~(int32_t)w->out->count++);
            inner[inner_count++] = children[i];
        }
    }
    for (int i = count; i < 4; i++)
        set_child(node, i, (bounds){glms_vec3_fill(1e37F), glms_vec3_fill(-1e37F)}, 0);
    for (int i = 0; i < inner_count; i++)
        collapse(w, inner[i], first + i);
}

static bounds listed_box(const void *boxes, size_t index)
{
    return ((const bounds *)boxes)[index];
}

/* Only a node of leaves has fewer than four children, so there are at most two nodes for three boxes. */
bvh4 *bvh4_build(const bounds *boxes, const int32_t *labels, size_t count)
{
    collapser w = {.labels = labels};
    if (bvh_build(listed_box, boxes, count, 1, &w.binary))
        w.out = malloc(sizeof *w.out + (2 * count / 3 + 1) * sizeof(bvh4_node));
    if (w.out)
        w.out->count = count > 0;
    if (w.out && count > 0)
        collapse(&w, w.binary.nodes, 0);
    bvh_release(&w.binary);
    return w.out;
}
