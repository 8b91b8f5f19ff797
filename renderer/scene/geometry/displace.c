#include "scene/geometry/displace.h"

#include <stdlib.h>

#include "scene/geometry/extent.h"
#include "scene/geometry/height_field.h"

/* Even a map of a few texels is a smooth surface, which takes this many edges across the object. */
enum { LEAST_EDGES_ACROSS = 64 };

/* Keeps the sums of heights and positions finite. */
static const double FARTHEST = 1e18;

/* What the vertices at one position add up to. They move as one, so that seams stay shut. */
typedef struct {
    dvec3 normal;
    double height, weight;
} joint;

static dvec3 position_of(const mesh *shape, uint32_t index)
{
    return dvec3_widen(shape->vertices[index].position);
}

/* Its length is twice the area. */
static dvec3 face_normal(const mesh *shape, const uint32_t at[3])
{
    dvec3 first = position_of(shape, at[0]);
    return dvec3_cross(dvec3_sub(position_of(shape, at[1]), first), dvec3_sub(position_of(shape, at[2]), first));
}

static vec3s within_reach(dvec3 point)
{
    for (int i = 0; i < 3; i++)
        point.raw[i] = fmin(fmax(point.raw[i], -FARTHEST), FARTHEST);
    return dvec3_narrow(point);
}

static void copy_stretched(const mesh *base, size_t from, vec3s stretch, mesh *out)
{
    vertex *made = &out->vertices[out->vertex_count];
    *made = base->vertices[from];
    dvec3 position, normal, tangent;
    for (int i = 0; i < 3; i++) {
        position.raw[i] = (double)made->position.raw[i] * stretch.raw[i];
        normal.raw[i] = (double)made->normal.raw[i] / stretch.raw[i];
        tangent.raw[i] = base->extras ? (double)base->extras[from].tangent[i] * stretch.raw[i] : 0;
    }
    made->position = within_reach(position);
    made->normal = dvec3_narrow(dvec3_unit(normal));
    if (base->extras) {
        out->extras[out->vertex_count] = base->extras[from];
        for (int i = 0; i < 3; i++)
            out->extras[out->vertex_count].tangent[i] = (float)dvec3_unit(tangent).raw[i];
    }
    out->vertex_count++;
}

static bool is_flat(const vertex *corner)
{
    return glms_vec3_eq(corner->normal, 0);
}

/* The mesh at its real size. A corner without a normal gets a vertex of its own, with its triangle's. */
static bool make_coarse(const mesh *base, vec3s stretch, mesh *out)
{
    size_t corners = 3 * base->triangle_count, vertices = base->vertex_count;
    for (size_t i = 0; i < corners; i++)
        vertices += is_flat(&base->vertices[base->indices[i]]);
    if (!mesh_allocate(out, vertices, base->triangle_count, base->extras != NULL))
        return false;
    out->triangle_count = base->triangle_count;
    for (size_t i = 0; i < base->vertex_count; i++)
        copy_stretched(base, i, stretch, out);
    for (size_t i = 0; i < corners; i++) {
        out->indices[i] = base->indices[i];
        if (!is_flat(&base->vertices[base->indices[i]]))
            continue;
        out->indices[i] = (uint32_t)out->vertex_count;
        copy_stretched(base, base->indices[i], stretch, out);
        out->vertices[out->indices[i]].normal = dvec3_narrow(dvec3_unit(face_normal(out, &base->indices[i - i % 3])));
    }
    return true;
}

typedef struct {
    double area, diagonal;
    double density[2]; /* texels a metre along u and along v, averaged over the area */
} coverage;

static coverage measure(const mesh *shape, const displacement *heights)
{
    coverage total = {0};
    extent span = extent_empty();
    for (const uint32_t *at = shape->indices; at < shape->indices + 3 * shape->triangle_count; at += 3) {
        dvec3 gradients[2] = {0}; /* each turned by a right angle, and times twice the area */
        for (int i = 0; i < 3; i++) {
            const vertex *corner = &shape->vertices[at[i]];
            dvec3 opposite = dvec3_sub(position_of(shape, at[(i + 2) % 3]), position_of(shape, at[(i + 1) % 3]));
            gradients[0] = dvec3_add(gradients[0], dvec3_scale(opposite, corner->u));
            gradients[1] = dvec3_add(gradients[1], dvec3_scale(opposite, corner->v));
            extent_add_box(&span, position_of(shape, at[i]), position_of(shape, at[i]));
        }
        total.area += dvec3_length(face_normal(shape, at)) / 2;
        for (int axis = 0; axis < 2; axis++)
            total.density[axis] += dvec3_length(gradients[axis]) / 2;
    }
    int texels[2] = {heights->picture->width, heights->picture->height};
    for (int axis = 0; axis < 2; axis++)
        total.density[axis] *= total.area > 0 ? fabs((double)heights->uv_scale[axis]) * texels[axis] / total.area : 0;
    total.diagonal = dvec3_length(dvec3_sub(span.max, span.min));
    return total;
}

/* A map that is laid on once ends at its border, where blending with the far side would raise a lip. */
static void find_repeats(const mesh *shape, const displacement *heights, bool repeats[2])
{
    repeats[0] = repeats[1] = false;
    for (size_t i = 0; i < shape->vertex_count; i++) {
        float uv[2] = {shape->vertices[i].u * heights->uv_scale[0], shape->vertices[i].v * heights->uv_scale[1]};
        for (int axis = 0; axis < 2; axis++)
            repeats[axis] |= uv[axis] < 0 || uv[axis] > 1;
    }
}

/* Weighing by angle (Thurmer and Wuthrich 1998) makes the result independent of how the faces around a point are split.
 */
static double corner_angle(const mesh *shape, size_t corner)
{
    const uint32_t *at = &shape->indices[corner - corner % 3];
    dvec3 apex = position_of(shape, at[corner % 3]);
    dvec3 a = dvec3_sub(position_of(shape, at[(corner + 1) % 3]), apex);
    dvec3 b = dvec3_sub(position_of(shape, at[(corner + 2) % 3]), apex);
    return atan2(dvec3_length(dvec3_cross(a, b)), dvec3_dot(a, b)) + 1e-9;
}

/* Where faces meet at an angle the joint is mitred, so that each of them moves by the whole height. */
static dvec3 joint_offset(const joint *sum, double scale)
{
    if (sum->weight == 0)
        return (dvec3){{0}};
    dvec3 mean = dvec3_scale(sum->normal, 1 / sum->weight);
    return dvec3_scale(mean, scale * sum->height / sum->weight / fmax(dvec3_dot(mean, mean), 0.25));
}

static bool move_vertices(mesh *shape, const displacement *heights, const height_field *field)
{
    uint32_t *first = mesh_weld(shape, false);
    joint *joints = calloc(shape->vertex_count, sizeof *joints);
    bool done = first && joints, repeats[2];
    find_repeats(shape, heights, repeats);
    for (size_t i = 0; done && i < 3 * shape->triangle_count; i++) {
        const vertex *corner = &shape->vertices[shape->indices[i]];
        double weight = corner_angle(shape, i);
        double uv[2] = {(double)corner->u * heights->uv_scale[0], (double)corner->v * heights->uv_scale[1]};
        joint *sum = &joints[first[shape->indices[i]]];
        sum->normal = dvec3_add(sum->normal, dvec3_scale(dvec3_widen(corner->normal), weight));
        sum->height += weight * height_field_sample(field, uv, repeats);
        sum->weight += weight;
    }
    for (uint32_t i = 0; done && i < shape->vertex_count; i++)
        shape->vertices[i].position =
            within_reach(dvec3_add(position_of(shape, i), joint_offset(&joints[first[i]], heights->scale)));
    free(first);
    free(joints);
    return done;
}

static void sum_face_normals(const mesh *shape, const uint32_t *first, dvec3 *sums)
{
    for (const uint32_t *at = shape->indices; at < shape->indices + 3 * shape->triangle_count; at += 3) {
        dvec3 normal = face_normal(shape, at);
        for (int i = 0; i < 3; i++)
            sums[first[at[i]]] = dvec3_add(sums[first[at[i]]], normal);
    }
}

/* Each normal turns as much as the faces around it do, so a ball that was shaded smooth shows no facets. */
static bool move_with_normals(mesh *shape, const displacement *heights, const height_field *field)
{
    uint32_t *first = mesh_weld(shape, true);
    dvec3 *before = calloc(shape->vertex_count, sizeof *before), *after = calloc(shape->vertex_count, sizeof *after);
    bool done = first && before && after;
    if (done)
        sum_face_normals(shape, first, before);
    done = done && move_vertices(shape, heights, field);
    if (done)
        sum_face_normals(shape, first, after);
    for (size_t i = 0; done && i < shape->vertex_count; i++) {
        dvec3 normal = dvec3_widen(shape->vertices[i].normal);
        dvec3 turn = dvec3_sub(dvec3_unit(after[first[i]]), dvec3_unit(before[first[i]]));
        double facing = dvec3_dot(normal, before[first[i]]) < 0 ? -1 : 1;
        shape->vertices[i].normal = dvec3_narrow(dvec3_unit(dvec3_add(normal, dvec3_scale(turn, facing))));
    }
    free(first);
    free(before);
    free(after);
    return done;
}

/* A grid with a vertex for each texel has diagonals of root 2 texels. Bisection leaves 4 to 8 triangles in a square of
 * the longest edge's side, which gives the length to start from when the texels are too many. */
static bool refine_and_move(asset_cache *cache, const mesh *coarse, const displacement *heights, size_t most_triangles,
                            mesh *out)
{
    coverage cover = measure(coarse, heights);
    double densest = fmax(cover.density[0], cover.density[1]);
    double longest = fmin(densest > 0 ? 1.42 / densest : INFINITY, cover.diagonal / LEAST_EDGES_ACROSS);
    longest = fmax(longest, sqrt(4 * cover.area / (double)(most_triangles + 1)));
    if (!mesh_tessellate(coarse, most_triangles, longest, out))
        return false;
    double apart = 1.2 * sqrt(2 * cover.area / (double)out->triangle_count);
    double spacing[2] = {apart * cover.density[0], apart * cover.density[1]};
    const height_field *field = height_field_find(cache, heights->picture, &heights->content, spacing);
    return field && (heights->keep_normals ? move_vertices : move_with_normals)(out, heights, field) &&
           mesh_measure(out);
}

const mesh *displace_mesh(asset_cache *cache, const mesh *base, vec3s stretch, const displacement *heights,
                          size_t most_triangles)
{
    double settings[] = {stretch.x,
                         stretch.y,
                         stretch.z,
                         heights->scale,
                         heights->uv_scale[0],
                         heights->uv_scale[1],
                         heights->keep_normals,
                         (double)most_triangles};
    digest key = asset_cache_key("displacement", &heights->content, settings, sizeof settings);
    key = asset_cache_key("displaced", &base->key, &key, sizeof key);
    const mesh *known = asset_cache_find(cache, &key);
    if (known)
        return known;
    mesh coarse, fine = {0};
    bool done = make_coarse(base, stretch, &coarse) && refine_and_move(cache, &coarse, heights, most_triangles, &fine);
    mesh_release(&coarse);
    fine.key = key;
    if (done)
        return mesh_keep(cache, &fine);
    mesh_release(&fine);
    return NULL;
}
