/* Tells watertight meshes from open ones, in time linear in the mesh's size. */
#include "scene/geometry/mesh.h"

#include <stdlib.h>
#include <string.h>

#include "base/random.h"

/* Vertices joined by position or by a triangle form a shell, whose totals are kept at its root. */
typedef struct {
    uint32_t parent;
    double volume, magnitude; /* six times the signed volume, and the size of the terms that were summed for it */
} shell;

static uint64_t position_hash(vec3s position)
{
    uint64_t hash = 0;
    for (int i = 0; i < 3; i++) {
        float value = position.raw[i] + 0.0f; /* turns -0 into 0 */
        uint32_t bits;
        memcpy(&bits, &value, sizeof bits);
        hash = random_bits(&(uint64_t){hash ^ bits});
    }
    return hash;
}

/* Each edge adds a hash of its ends and subtracts that of its opposite, so only matched edges cancel. */
static bool edges_match(const mesh *shape)
{
    uint64_t balance = 0;
    for (size_t t = 0; t < shape->triangle_count; t++) {
        uint64_t ends[3];
        for (int i = 0; i < 3; i++)
            ends[i] = position_hash(mesh_corner(shape, t, i));
        for (size_t i = 0; i < 3; i++) {
            uint64_t from = ends[i], to = ends[(i + 1) % 3];
            balance += random_bits(&(uint64_t){from + 3 * to}) - random_bits(&(uint64_t){to + 3 * from});
        }
    }
    return balance == 0;
}

static bool alike(const vertex *a, const vertex *b, bool by_normal)
{
    return glms_vec3_eqv(a->position, b->position) && (!by_normal || glms_vec3_eqv(a->normal, b->normal));
}

uint32_t *mesh_weld(const mesh *shape, bool by_normal)
{
    size_t slot_count = 2 * shape->vertex_count;
    uint32_t *slots = calloc(slot_count, sizeof *slots); /* 1 + a vertex's index */
    uint32_t *first = slots ? calloc(shape->vertex_count, sizeof *first) : NULL;
    for (uint32_t i = 0; first && i < shape->vertex_count; i++) {
        const vertex *own = &shape->vertices[i];
        size_t slot = (position_hash(own->position) + (by_normal ? 3 * position_hash(own->normal) : 0)) % slot_count;
        while (slots[slot] && !alike(&shape->vertices[slots[slot] - 1], own, by_normal))
            slot = (slot + 1) % slot_count;
        if (!slots[slot])
            slots[slot] = i + 1;
        first[i] = slots[slot] - 1;
    }
    free(slots);
    return first;
}

static uint32_t shell_root(shell *shells, uint32_t index)
{
    while (shells[index].parent != index) {
        shells[index].parent = shells[shells[index].parent].parent;
        index = shells[index].parent;
    }
    return index;
}

static void measure_shells(const mesh *shape, shell *shells)
{
    const uint32_t *end = shape->indices + 3 * shape->triangle_count;
    for (const uint32_t *corners = shape->indices; corners < end; corners += 3) {
        uint32_t root = shell_root(shells, corners[0]);
        for (int i = 1; i < 3; i++)
            shells[shell_root(shells, corners[i])].parent = root;
    }
    for (const uint32_t *corners = shape->indices; corners < end; corners += 3) {
        uint32_t root = shell_root(shells, corners[0]);
        dvec3 apex = dvec3_widen(shape->vertices[root].position), points[3];
        for (int i = 0; i < 3; i++)
            points[i] = dvec3_sub(dvec3_widen(shape->vertices[corners[i]].position), apex);
        dvec3 area = dvec3_cross(dvec3_sub(points[1], points[0]), dvec3_sub(points[2], points[0]));
        shells[root].volume += dvec3_dot(points[0], area);
        shells[root].magnitude += dvec3_length(points[0]) * dvec3_length(area);
    }
}

/* 1 if every shell faces outward, -1 if every one faces inward, and 0 if they disagree or one is a flat sheet. */
static int common_facing(const shell *shells, size_t count)
{
    int facing = 0;
    for (size_t i = 0; i < count; i++) {
        if (shells[i].magnitude == 0)
            continue;
        int own = shells[i].volume > 0 ? 1 : -1;
        if (own == -facing || fabs(shells[i].volume) < 1e-6 * shells[i].magnitude)
            return 0;
        facing = own;
    }
    return facing;
}

static bool find_facing(const mesh *shape, int *facing)
{
    *facing = 0;
    if (!edges_match(shape))
        return true;
    uint32_t *first = mesh_weld(shape, false);
    shell *shells = first ? calloc(shape->vertex_count, sizeof *shells) : NULL;
    for (size_t i = 0; shells && i < shape->vertex_count; i++)
        shells[i].parent = first[i];
    free(first);
    if (!shells)
        return false;
    measure_shells(shape, shells);
    *facing = common_facing(shells, shape->vertex_count);
    free(shells);
    return true;
}

bool mesh_measure(mesh *shape)
{
    int facing;
    if (!find_facing(shape, &facing))
        return false;
    shape->closed = facing > 0;
    shape->box = bounds_empty();
    for (size_t i = 0; i < 3 * shape->triangle_count; i++)
        shape->box = bounds_add_point(shape->box, shape->vertices[shape->indices[i]].position);
    return true;
}

bool mesh_orient(mesh *shape)
{
    int facing;
    if (!find_facing(shape, &facing))
        return false;
    shape->closed = facing != 0;
    for (size_t i = 0; facing < 0 && i < 3 * shape->triangle_count; i += 3) {
        uint32_t second = shape->indices[i + 1];
        shape->indices[i + 1] = shape->indices[i + 2];
        shape->indices[i + 2] = second;
    }
    return true;
}
