/* Neighbouring triangles are paired, and large pairs are split beforehand, much as in Karras and Aila 2013, "Fast
 * Parallel Construction of High-Quality Bounding Volume Hierarchies". */
#include "scene/accel/bvh_triangles.h"

#include <stdlib.h>
#include <string.h>

/* A partner is one of the next few triangles, whose joint box is at most this share of their own two. */
enum { PAIRING_WINDOW = 8 };
static const double PAIRING_SHARE = 0.9;

/* Splitting adds at most so many references for each pair, and in all. */
static const double SPLIT_BUDGET = 0.5, MOST_SPLITS = 1 << 19;

/* BLAS_ROW. */
typedef struct {
    vec3s a;
    uint32_t label;
    vec3s b;
    float transmittance;
    vec3s c;
    uint32_t first;
    vec3s d;
    uint32_t second;
} triangle_pair;

/* All of a pair, or a piece. */
typedef struct {
    bounds box;
    uint32_t pair;
} reference;

typedef struct {
    triangle_pair *pairs;
    double *priorities; /* for splitting, by pair */
    reference *references;
    size_t pair_count, reference_count;
    bounds box;
} builder;

static inline double half_area(bounds box)
{
    dvec3 size = dvec3_sub(dvec3_widen(box.max), dvec3_widen(box.min));
    return size.x * size.y + size.y * size.z + size.z * size.x;
}

static inline bounds triangle_box(vec3s a, vec3s b, vec3s c)
{
    return bounds_add_point(bounds_add_point((bounds){a, a}, b), c);
}

static inline bounds pair_box(const triangle_pair *p)
{
    return bounds_add_point(triangle_box(p->a, p->b, p->c), p->d);
}

/* Which corner of `other` faces the edge that it shares with `own`, or -1. `*apex` becomes the same for `own`. */
static inline int facing_corner(const uint32_t *own, const uint32_t *other, int *apex)
{
    static const int next[] = {1, 2, 0, 1};
    for (int i = 0; i < 3; i++) {
        uint32_t b = own[next[i]], c = own[next[i + 1]];
        int corner = other[1] == c && other[2] == b   ? 0
                     : other[2] == c && other[0] == b ? 1
                     : other[0] == c && other[1] == b ? 2
                                                      : -1;
        if (corner >= 0) {
            *apex = i;
            return corner;
        }
    }
    return -1;
}

/* Takes the best partner among the triangles that follow. Bit k of `taken` is for the triangle k after this one. */
static triangle_pair pair_up(const bvh_part *part, const vec3s *points, const uint32_t *indices, uint32_t triangle,
                             uint32_t *taken)
{
    const uint32_t *own = &indices[3 * (size_t)triangle];
    bounds box = triangle_box(points[own[0]], points[own[1]], points[own[2]]);
    triangle_pair p = {.label = part->label, .transmittance = part->transmittance, .d = points[own[1]]};
    double least = PAIRING_SHARE;
    uint32_t partner = 0, apex = 0;
    for (uint32_t k = 1; part->opaque && k < PAIRING_WINDOW && triangle + k < part->shape->triangle_count; k++) {
        const uint32_t *other = own + 3 * (size_t)k;
        int facing = 0, corner = *taken >> k & 1 ? -1 : facing_corner(own, other, &facing);
        if (corner < 0)
            continue;
        bounds beside = triangle_box(points[other[0]], points[other[1]], points[other[2]]);
        double share = half_area(bounds_union(box, beside)) / (half_area(box) + half_area(beside));
        if (share < least) {
            least = share;
            partner = k;
            apex = facing;
            p.d = points[other[corner]];
            p.second = (triangle + k) << 2 | corner;
        }
    }
    *taken |= 1U << partner;
    p.a = points[own[apex]];
    p.b = points[own[(apex + 1) % 3]];
    p.c = points[own[(apex + 2) % 3]];
    p.first = triangle << 2 | apex;
    return p;
}

static bool has_area(vec3s a, vec3s b, vec3s c)
{
    dvec3 from = dvec3_widen(a), normal = dvec3_cross(dvec3_sub(dvec3_widen(b), from), dvec3_sub(dvec3_widen(c), from));
    double squared = dvec3_dot(normal, normal);
    return squared > 0 && squared < INFINITY;
}

/* Triangles share an edge even where their normals or UVs differ. The caller frees the list. */
static uint32_t *welded_indices(const mesh *shape)
{
    uint32_t *first = mesh_weld(shape, false);
    uint32_t *indices = first ? calloc(shape->triangle_count, 3 * sizeof *indices) : NULL;
    for (size_t i = 0; indices && i < 3 * shape->triangle_count; i++)
        indices[i] = first[shape->indices[i]];
    free(first);
    return indices;
}

static bool add_part(builder *build, const bvh_part *part)
{
    const mesh *shape = part->shape;
    uint32_t *indices = welded_indices(shape);
    vec3s *points = indices ? calloc(shape->vertex_count, sizeof *points) : NULL;
    if (!points) {
        free(indices);
        return false;
    }
    dvec3 axes[4];
    for (int i = 0; i < 4; i++)
        axes[i] = dvec3_widen(glms_vec3(part->transform.col[i]));
    for (size_t i = 0; i < shape->vertex_count; i++)
        points[i] = dvec3_narrow(dvec3_add(dvec3_apply(axes, dvec3_widen(shape->vertices[i].position)), axes[3]));
    for (uint32_t i = 0, taken = 0; i < shape->triangle_count; i++, taken >>= 1) {
        if (taken & 1)
            continue;
        triangle_pair p = pair_up(part, points, indices, i, &taken);
        bounds box = pair_box(&p);
        if (!(half_area(box) < INFINITY) || !(has_area(p.a, p.b, p.c) || has_area(p.d, p.c, p.b)))
            continue;
        build->priorities[build->pair_count] = part->opaque ? sqrt(half_area(box)) : 0;
        build->pairs[build->pair_count++] = p;
        build->box = bounds_union(build->box, box);
    }
    free(points);
    free(indices);
    return true;
}

static double longest_side(bounds box)
{
    dvec3 size = dvec3_sub(dvec3_widen(box.max), dvec3_widen(box.min));
    return fmax(size.x, fmax(size.y, size.z));
}

/* The coarsest plane of an octree about the scene that cuts a long side of a box, so that neighbours are cut alike.
 * False if there is none. */
static bool coarsest_plane(bounds all, bounds box, int *axis, float *place)
{
    double scale = 0x1p30 / longest_side(all), long_side = 0.6 * longest_side(box) * scale;
    uint32_t coarsest = 0;
    for (int i = 0; i < 3; i++) {
        double start = all.min.raw[i], from = (box.min.raw[i] - start) * scale, to = (box.max.raw[i] - start) * scale;
        uint32_t low = (uint32_t)(from + (to - from) / 16), high = (uint32_t)(to - (to - from) / 16);
        uint32_t cell = low == high ? 0 : 1U << (31 - __builtin_clz(low ^ high));
        if (cell > coarsest && to - from > long_side) {
            coarsest = cell;
            *axis = i;
            *place = (float)(start + (high & -cell) / scale);
        }
    }
    return coarsest > 0;
}

/* The boxes of what lies below and above a plane, of a pair within `box`. */
static void clip_pair(const triangle_pair *p, bounds box, int axis, float place, bounds sides[2])
{
    const vec3s path[] = {p->b, p->a, p->c, p->d, p->b, p->c};
    sides[0] = sides[1] = bounds_empty();
    for (int i = 0; i < 5; i++) {
        double from = path[i].raw[axis], to = path[i + 1].raw[axis];
        sides[from > place] = bounds_add_point(sides[from > place], path[i]);
        if ((from > place) == (to > place))
            continue;
        dvec3 start = dvec3_widen(path[i]), edge = dvec3_sub(dvec3_widen(path[i + 1]), start);
        vec3s crossing = dvec3_narrow(dvec3_add(start, dvec3_scale(edge, (place - from) / (to - from))));
        crossing.raw[axis] = place;
        for (int side = 0; side < 2; side++)
            sides[side] = bounds_add_point(sides[side], crossing);
    }
    for (int side = 0; side < 2; side++)
        sides[side] = (bounds){glms_vec3_maxv(sides[side].min, box.min), glms_vec3_minv(sides[side].max, box.max)};
}

/* Adds at most `pieces` references. */
static void split_pair(builder *build, uint32_t pair, bounds box, size_t pieces)
{
    int axis = 0;
    float place = 0;
    bounds sides[2] = {bounds_empty(), bounds_empty()};
    if (pieces > 1 && coarsest_plane(build->box, box, &axis, &place))
        clip_pair(&build->pairs[pair], box, axis, place, sides);
    if (bounds_is_empty(sides[0]) || bounds_is_empty(sides[1])) {
        build->references[build->reference_count++] = (reference){box, pair};
        return;
    }
    double below = longest_side(sides[0]), above = longest_side(sides[1]);
    size_t given = 1 + (size_t)lround((double)(pieces - 2) * below / (below + above + DBL_MIN));
    split_pair(build, pair, sides[0], given);
    split_pair(build, pair, sides[1], pieces - given);
}

static bool add_references(builder *build)
{
    double total = DBL_MIN, budget = fmin(SPLIT_BUDGET * (double)build->pair_count, MOST_SPLITS);
    for (size_t i = 0; i < build->pair_count; i++)
        total += build->priorities[i];
    build->references = calloc(build->pair_count + (size_t)budget + 1, sizeof *build->references);
    for (uint32_t i = 0; build->references && i < build->pair_count; i++)
        split_pair(build, i, pair_box(&build->pairs[i]), 1 + (size_t)(budget * build->priorities[i] / total));
    return build->references != NULL;
}

static bounds reference_box(const void *build, size_t index)
{
    return ((const builder *)build)->references[index].box;
}

static void fill_leaf(const void *context, size_t index, bvh4_row *leaf)
{
    const builder *build = context;
    memcpy(leaf, &build->pairs[build->references[index].pair], sizeof *leaf);
}

bvh4 *bvh_triangles_build(const bvh_part *parts, size_t count)
{
    size_t triangles = 1;
    for (size_t i = 0; i < count; i++)
        triangles += parts[i].shape->triangle_count;
    builder build = {.pairs = calloc(triangles, sizeof *build.pairs),
                     .priorities = calloc(triangles, sizeof *build.priorities),
                     .box = bounds_empty()};
    bool made = build.pairs && build.priorities;
    for (size_t i = 0; made && i < count; i++)
        made = add_part(&build, &parts[i]);
    made = made && add_references(&build);
    bvh4 *tree = made ? bvh4_build((bvh4_source){&build, build.reference_count, reference_box, fill_leaf}) : NULL;
    free(build.references);
    free(build.priorities);
    free(build.pairs);
    return tree;
}
