/* Longest-edge bisection (Rivara 1984). Whether and where an edge is split depends only on its two ends, so the
 * triangles on both sides of it agree, whether or not they share vertices. */
#include "scene/geometry/mesh.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    uint32_t low, high, middle; /* `middle` is 0 in a free slot */
} split_edge;

typedef struct {
    mesh *out;
    double longest_squared;
    split_edge *edges;
    size_t edge_slots;
} splitter;

static vec3s halfway(vec3s a, vec3s b)
{
    return glms_vec3_add(glms_vec3_scale(a, 0.5F), glms_vec3_scale(b, 0.5F));
}

/* The corner at which the edge to split starts, or -1. */
static int edge_to_split(const vec3s corners[3], double longest_squared)
{
    int chosen = -1;
    for (int i = 0; i < 3; i++) {
        dvec3 edge = dvec3_sub(dvec3_widen(corners[(i + 1) % 3]), dvec3_widen(corners[i]));
        if (dvec3_dot(edge, edge) > longest_squared) {
            longest_squared = dvec3_dot(edge, edge);
            chosen = i;
        }
    }
    return chosen;
}

/* Takes one from `*left` for each split; false once there are none to take. */
static bool count_splits(const vec3s corners[3], double longest_squared, size_t *left)
{
    int i = edge_to_split(corners, longest_squared);
    if (i < 0)
        return true;
    if (*left == 0)
        return false;
    --*left;
    vec3s a = corners[i], b = corners[(i + 1) % 3], c = corners[(i + 2) % 3], middle = halfway(a, b);
    return count_splits((vec3s[]){a, middle, c}, longest_squared, left) &&
           count_splits((vec3s[]){middle, b, c}, longest_squared, left);
}

static bool fits(const mesh *coarse, double longest_edge, size_t *left)
{
    for (size_t i = 0; i < coarse->triangle_count; i++) {
        vec3s corners[3] = {mesh_corner(coarse, i, 0), mesh_corner(coarse, i, 1), mesh_corner(coarse, i, 2)};
        if (!count_splits(corners, longest_edge * longest_edge, left))
            return false;
    }
    return true;
}

static void mix_extras(const vertex_extra *a, const vertex_extra *b, vertex_extra *out)
{
    for (int i = 0; i < 4; i++) {
        out->tangent[i] = i < 3 ? (a->tangent[i] + b->tangent[i]) / 2 : a->tangent[i];
        out->color[i] = (a->color[i] + b->color[i]) / 2;
        out->second_uv[i] = (a->second_uv[i] + b->second_uv[i]) / 2;
    }
}

static uint32_t middle_of(splitter *work, uint32_t from, uint32_t to)
{
    uint32_t low = from < to ? from : to, high = from < to ? to : from;
    size_t slot = (((uint64_t)low << 32 | high) * 0x9e3779b97f4a7c15U >> 32) % work->edge_slots;
    while (work->edges[slot].middle && (work->edges[slot].low != low || work->edges[slot].high != high))
        slot = (slot + 1) % work->edge_slots;
    if (work->edges[slot].middle)
        return work->edges[slot].middle;
    mesh *out = work->out;
    uint32_t middle = (uint32_t)out->vertex_count++;
    const vertex *a = &out->vertices[low], *b = &out->vertices[high];
    /* Normals are left short, so that they stay the plain blend of the first triangle's. */
    out->vertices[middle] = (vertex){halfway(a->position, b->position), (a->u + b->u) / 2,
                                     halfway(a->normal, b->normal), (a->v + b->v) / 2};
    if (out->extras)
        mix_extras(&out->extras[low], &out->extras[high], &out->extras[middle]);
    work->edges[slot] = (split_edge){low, high, middle};
    return middle;
}

static void split(splitter *work, const uint32_t at[3])
{
    mesh *out = work->out;
    const vec3s corners[3] = {out->vertices[at[0]].position, out->vertices[at[1]].position,
                              out->vertices[at[2]].position};
    int i = edge_to_split(corners, work->longest_squared);
    if (i < 0) {
        memcpy(&out->indices[3 * out->triangle_count++], at, 3 * sizeof *at);
        return;
    }
    uint32_t a = at[i], b = at[(i + 1) % 3], c = at[(i + 2) % 3], middle = middle_of(work, a, b);
    split(work, (uint32_t[]){a, middle, c});
    split(work, (uint32_t[]){middle, b, c});
}

/* An edge only a few floats long has no middle. */
static double shortest_to_split(const mesh *coarse)
{
    double farthest = 0;
    for (size_t i = 0; i < coarse->vertex_count; i++)
        farthest = fmax(farthest, dvec3_length(dvec3_widen(coarse->vertices[i].position)));
    return fmax(64 * FLT_EPSILON * farthest, 1e-30);
}

bool mesh_tessellate(const mesh *coarse, size_t most_triangles, double longest_edge, mesh *out)
{
    size_t allowed = most_triangles > coarse->triangle_count ? most_triangles - coarse->triangle_count : 0;
    size_t left = allowed;
    for (longest_edge = fmax(longest_edge, shortest_to_split(coarse)); allowed && !fits(coarse, longest_edge, &left);
         left = allowed)
        longest_edge *= 1.15;
    size_t splits = allowed - left;
    splitter work = {out, allowed ? longest_edge * longest_edge : INFINITY, .edge_slots = 2 * splits + 1};
    if (!mesh_copy(coarse, splits, out))
        return false;
    out->triangle_count = 0;
    work.edges = calloc(work.edge_slots, sizeof *work.edges);
    bool done = work.edges != NULL;
    for (size_t i = 0; done && i < coarse->triangle_count; i++)
        split(&work, &coarse->indices[3 * i]);
    free(work.edges);
    for (size_t i = 0; done && i < out->vertex_count; i++)
        out->vertices[i].normal = dvec3_narrow(dvec3_unit(dvec3_widen(out->vertices[i].normal)));
    return done;
}
