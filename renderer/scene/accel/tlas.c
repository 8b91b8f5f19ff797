#include "scene/accel/tlas.h"

#include <float.h>
#include <stdlib.h>

enum { TRIANGLES_PER_LEAF = 4 };

/* Triangles overlap by this share of their size, so that no ray slips between two of them. */
static const double SEAM = 1e-10;

static inline dvec3 column(const instance *placed, int index)
{
    return dvec3_widen(glms_vec3(placed->transform.col[index]));
}

static bounds triangle_box(const void *shape, size_t index)
{
    return mesh_triangle_box(shape, index);
}

static bool invert(const instance *placed, dvec3 rows[3])
{
    for (int i = 0; i < 3; i++)
        rows[i] = dvec3_cross(column(placed, (i + 1) % 3), column(placed, (i + 2) % 3));
    double determinant = dvec3_dot(rows[0], column(placed, 0));
    if (!isnormal(determinant))
        return false;
    for (int i = 0; i < 3; i++)
        rows[i] = dvec3_scale(rows[i], 1 / determinant);
    return true;
}

/* An instance's box and its transform were rounded separately, so the triangles may stick out a little. */
static bounds member_box(const void *members, size_t index)
{
    bounds box = ((const tlas_instance *)members)[index].placed->box;
    vec3s margin = glms_vec3_scale(glms_vec3_maxv(glms_vec3_abs(box.min), glms_vec3_abs(box.max)), 4 * FLT_EPSILON);
    return (bounds){glms_vec3_sub(box.min, margin), glms_vec3_add(box.max, margin)};
}

bool tlas_build(const scene *world, unsigned wanted, unsigned unwanted, tlas *out)
{
    *out = (tlas){0};
    if (!world->instance_count)
        return true;
    out->members = calloc(world->instance_count, sizeof *out->members);
    out->meshes = calloc(world->mesh_count, sizeof *out->meshes);
    if (!out->members || !out->meshes)
        return false;
    out->mesh_count = world->mesh_count;
    for (size_t i = 0; i < world->instance_count; i++) {
        const instance *placed = &world->instances[i];
        bvh *triangles = &out->meshes[placed->mesh];
        tlas_instance member = {.placed = placed, .shape = &world->meshes[placed->mesh], .triangles = triangles};
        if ((placed->flags & (wanted | unwanted)) != wanted || !member.shape->triangle_count ||
            !invert(placed, member.inverse))
            continue;
        if (!triangles->node_count &&
            !bvh_build(triangle_box, member.shape, member.shape->triangle_count, TRIANGLES_PER_LEAF, triangles))
            return false;
        out->members[out->member_count++] = member;
    }
    return bvh_build(member_box, out->members, out->member_count, 1, &out->top);
}

void tlas_release(tlas *tree)
{
    for (size_t i = 0; i < tree->mesh_count; i++)
        bvh_release(&tree->meshes[i]);
    bvh_release(&tree->top);
    free(tree->meshes);
    free(tree->members);
    *tree = (tlas){0};
}

static inline dvec3 direction_to_mesh(const tlas_instance *member, dvec3 direction)
{
    const dvec3 *rows = member->inverse;
    return (dvec3){{dvec3_dot(rows[0], direction), dvec3_dot(rows[1], direction), dvec3_dot(rows[2], direction)}};
}

dvec3 tlas_to_mesh(const tlas_instance *member, dvec3 point)
{
    return direction_to_mesh(member, dvec3_sub(point, column(member->placed, 3)));
}

dvec3 tlas_to_scene(const tlas_instance *member, dvec3 point)
{
    dvec3 sum = column(member->placed, 3);
    for (int i = 0; i < 3; i++)
        sum = dvec3_add(sum, dvec3_scale(column(member->placed, i), point.raw[i]));
    return sum;
}

dvec3 tlas_triangle(const tlas_instance *member, uint32_t triangle, dvec3 corners[3])
{
    for (int i = 0; i < 3; i++)
        corners[i] = tlas_to_scene(member, dvec3_widen(mesh_corner(member->shape, triangle, i)));
    dvec3 normal = dvec3_cross(dvec3_sub(corners[1], corners[0]), dvec3_sub(corners[2], corners[0]));
    return dvec3_scale(normal, member->placed->flags & INSTANCE_FLIPPED ? -1 : 1);
}

/* Moller and Trumbore 1997. Returns 1 for a hit from behind, -1 for one on the front, and 0 for none. */
static inline int intersect_triangle(const mesh *shape, uint32_t triangle, const tlas_ray *ray, double *distance)
{
    dvec3 apex = dvec3_widen(mesh_corner(shape, triangle, 0));
    dvec3 first = dvec3_sub(dvec3_widen(mesh_corner(shape, triangle, 1)), apex);
    dvec3 second = dvec3_sub(dvec3_widen(mesh_corner(shape, triangle, 2)), apex);
    dvec3 across = dvec3_cross(ray->direction, second), offset = dvec3_sub(ray->origin, apex);
    double determinant = dvec3_dot(first, across);
    if (determinant == 0)
        return 0;
    double scale = 1 / determinant, u = dvec3_dot(offset, across) * scale;
    if (u < -SEAM || u > 1 + SEAM)
        return 0;
    dvec3 along = dvec3_cross(offset, first);
    double v = dvec3_dot(ray->direction, along) * scale;
    *distance = dvec3_dot(second, along) * scale;
    if (v >= -SEAM && u + v <= 1 + SEAM && *distance > 0 && *distance < ray->t_max)
        return determinant < 0 ? 1 : -1;
    return 0;
}

typedef enum { CLOSEST_HIT, ANY_HIT, ALL_HITS } query;

/* Walks one BLAS. Returns the sum of intersect_triangle over all hits, or for the other queries 1 if there is a hit. */
static inline int trace_member(const tlas_instance *member, tlas_ray ray, query wanted, tlas_hit *hit)
{
    ray = (tlas_ray){tlas_to_mesh(member, ray.origin), direction_to_mesh(member, ray.direction), ray.t_max};
    int found = 0;
    bvh_traversal walk;
    bvh_traversal_begin(&walk, member->triangles, ray.origin, ray.direction);
    for (const bvh_node *leaf; (leaf = bvh_traversal_next(&walk, ray.t_max));) {
        for (uint32_t i = 0; i < leaf->count; i++) {
            uint32_t triangle = member->triangles->items[leaf->first + i];
            double distance;
            int side = intersect_triangle(member->shape, triangle, &ray, &distance);
            if (wanted == ALL_HITS || !side) {
                found += side;
                continue;
            }
            found = 1;
            hit->distance = ray.t_max = distance;
            hit->triangle = triangle;
            if (wanted == ANY_HIT)
                return found;
        }
    }
    return found;
}

static bool trace(const tlas *tree, tlas_ray ray, bool any, tlas_hit *hit)
{
    bool found = false;
    bvh_traversal walk;
    bvh_traversal_begin(&walk, &tree->top, ray.origin, ray.direction);
    for (const bvh_node *leaf; !(found && any) && (leaf = bvh_traversal_next(&walk, ray.t_max));) {
        uint32_t member = tree->top.items[leaf->first];
        if (!trace_member(&tree->members[member], ray, any ? ANY_HIT : CLOSEST_HIT, hit))
            continue;
        found = true;
        hit->member = member;
        ray.t_max = hit->distance;
    }
    return found;
}

bool tlas_closest_hit(const tlas *tree, tlas_ray ray, tlas_hit *hit)
{
    return trace(tree, ray, false, hit);
}

bool tlas_any_hit(const tlas *tree, tlas_ray ray)
{
    tlas_hit hit = {0};
    return trace(tree, ray, true, &hit);
}

int tlas_winding(const tlas_instance *member, tlas_ray ray)
{
    return trace_member(member, ray, ALL_HITS, NULL);
}
