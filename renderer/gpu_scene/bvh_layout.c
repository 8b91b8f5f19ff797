#include "gpu_scene/bvh_layout.h"

#include <float.h>
#include <stdlib.h>

/* How many triangles the second and later copies of meshes may add to the merged BLAS. */
enum { MOST_COPIED_TRIANGLES = 1 << 18 };

/* An instance that is smaller than this share of its distance from the origin would lose detail in world space. */
static const float LEAST_MERGED_SIZE = 1e-4F;

/* Returns the determinant. */
static double adjugate(const dvec3 axes[3], dvec3 rows[3])
{
    for (int i = 0; i < 3; i++)
        rows[i] = dvec3_cross(axes[(i + 1) % 3], axes[(i + 2) % 3]);
    return dvec3_dot(rows[0], axes[0]);
}

static double matrix_norm(const dvec3 m[3])
{
    return sqrt(dvec3_dot(m[0], m[0]) + dvec3_dot(m[1], m[1]) + dvec3_dot(m[2], m[2]));
}

/* A flattened instance is given the least thickness that floats can tell, along the one direction that its adjugate
 * has. False for a line or a point. */
static bool invert(const instance *placed, tlas_row *row)
{
    dvec3 axes[3], rows[3];
    for (int i = 0; i < 3; i++)
        axes[i] = dvec3_widen(glms_vec3(placed->transform.col[i]));
    double determinant = adjugate(axes, rows), area = matrix_norm(rows), share = FLT_EPSILON / matrix_norm(axes);
    if (fabs(determinant) < share * area * area) {
        for (int i = 0; i < 3; i++)
            axes[i] = dvec3_add(axes[i], dvec3_scale(rows[i], copysign(share, determinant)));
        determinant = adjugate(axes, rows);
    }
    if (!(matrix_norm(rows) < 1e18 * fabs(determinant)))
        return false;
    vec4s *inverse[] = {&row->from_x, &row->from_y, &row->from_z};
    for (int i = 0; i < 3; i++)
        *inverse[i] = glms_vec4(dvec3_narrow(dvec3_scale(rows[i], 1 / determinant)), placed->transform.col[3].raw[i]);
    return true;
}

/* As opacity() in shaders/gpu_scene/raster.frag has it, but for an alpha that varies. */
static float transmittance_of(const material *m, const instance *placed)
{
    float luminance = glms_vec3_dot(glms_vec3(m->base_color), (vec3s){{0.2126F, 0.7152F, 0.0722F}});
    float metallic = m->specular_glossiness ? 0 : m->metallic;
    float through = m->transmission > 0 ? fmaxf(m->transmission * (1 - metallic) * luminance * 0.92F, 0.02F) : 0;
    bool even = m->alpha_mode == ALPHA_BLEND && !(placed->flags & INSTANCE_ALPHA_VARIES);
    return 1 - (even ? m->base_color.w : 1) * (1 - through);
}

static uint32_t label_of(const scene *world, size_t index, shape_kind kind)
{
    const instance *placed = &world->instances[index];
    return (uint32_t)index << LABEL_FLAG_BITS | (placed->flags & INSTANCE_CASTS_SHADOW ? RAY_CASTS_SHADOW : 0) |
           (placed->flags & INSTANCE_IN_REFLECTIONS ? RAY_IN_REFLECTIONS : 0) |
           (placed->flags & INSTANCE_DYNAMIC ? RAY_DYNAMIC : 0) |
           (placed->object_id > world->object_count - world->screen_count ? RAY_SCREEN : 0) |
           (kind == SHAPE_BOX || kind == SHAPE_SPHERE ? LABEL_SOLID : 0) |
           (placed->flags & INSTANCE_LOW_LOD ? LABEL_LOW_LOD : 0) |
           (placed->flags & INSTANCE_ALPHA_VARIES ? LABEL_ALPHA_VARIES : 0);
}

static bool is_opaque(const tlas_row *row)
{
    return row->transmittance == 0 && !(row->label & LABEL_ALPHA_VARIES);
}

/* `merged` says only whether it may be. */
static bvh_placement placement_of(const scene *world, const shape_kind *kinds, size_t index)
{
    const instance *placed = &world->instances[index];
    const mesh *shape = &world->meshes[placed->mesh];
    bvh_placement p = {.family = FAMILIES};
    if (placed->flags & INSTANCE_ALPHA_ZERO || !shape->triangle_count || !invert(placed, &p.row))
        return p;
    shape_kind kind = placed->flags & INSTANCE_ALPHA_VARIES ? SHAPE_MESH : kinds[placed->mesh];
    p.row.label = label_of(world, index, kind);
    p.row.transmittance = transmittance_of(&world->materials[placed->material], placed);
    p.family = kind == SHAPE_PLANE || kind == SHAPE_BOX         ? FAMILY_FLAT
               : kind == SHAPE_SPHERE || kind == SHAPE_CYLINDER ? FAMILY_ROUND
                                                                : FAMILY_MESH;
    p.merged = p.family == FAMILY_MESH && !(placed->flags & (INSTANCE_DYNAMIC | INSTANCE_LOW_LOD)) &&
               bounds_radius(placed->box) > LEAST_MERGED_SIZE * glms_vec3_norm(bounds_centre(placed->box));
    return p;
}

/* The most triangles that the copies of one mesh may add, so that all meshes that add no more fit the budget. */
static uint64_t copy_allowance(const uint64_t *copied, size_t count)
{
    for (uint64_t allowance = MOST_COPIED_TRIANGLES;; allowance /= 2) {
        uint64_t total = 0;
        for (size_t i = 0; i < count; i++)
            total += copied[i] <= allowance ? copied[i] : 0;
        if (total <= MOST_COPIED_TRIANGLES)
            return allowance;
    }
}

/* No dynamic instance has a say in it, so a bake meets the same tree whatever moves. */
static void choose_merged(gpu *g, bvh_layout *l)
{
    const scene *world = l->world;
    uint64_t *copied = gpu_host_memory(g, world->mesh_count, sizeof *copied);
    if (!copied)
        return;
    for (size_t i = 0; i < world->instance_count; i++)
        copied[world->instances[i].mesh] += l->placements[i].merged;
    for (size_t i = 0; i < world->mesh_count; i++)
        copied[i] = copied[i] ? (copied[i] - 1) * world->meshes[i].triangle_count : 0;
    uint64_t allowance = copy_allowance(copied, world->mesh_count);
    for (size_t i = 0; i < world->instance_count; i++) {
        bvh_placement *p = &l->placements[i];
        p->merged = p->merged && copied[world->instances[i].mesh] <= allowance;
        p->family = p->merged ? FAMILIES : p->family;
        l->merged_count += p->merged;
    }
    free(copied);
}

bvh_layout bvh_layout_of(gpu *g, const scene *world)
{
    bvh_layout l = {.world = world, .order = mesh_order(g, world), .blas_count = 1 + 2 * world->mesh_count};
    l.placements = gpu_host_memory(g, world->instance_count, sizeof *l.placements);
    l.needed = gpu_host_memory(g, l.blas_count, sizeof *l.needed);
    int *ranks = gpu_host_memory(g, world->mesh_count, sizeof *ranks);
    shape_kind *kinds = gpu_host_memory(g, world->mesh_count, sizeof *kinds);
    for (size_t i = 0; i < world->mesh_count && gpu_ok(g); i++) {
        ranks[l.order[i]] = (int)i;
        kinds[i] = mesh_primitive_kind(&world->meshes[i]);
    }
    for (size_t i = 0; i < world->instance_count && gpu_ok(g); i++)
        l.placements[i] = placement_of(world, kinds, i);
    free(kinds);
    choose_merged(g, &l);
    for (size_t i = 0; i < world->instance_count && gpu_ok(g); i++) {
        bvh_placement *p = &l.placements[i];
        p->row.blas = p->family == FAMILY_MESH ? 1 + 2 * ranks[world->instances[i].mesh] + !is_opaque(&p->row) : 0;
        l.needed[p->row.blas] = true;
    }
    free(ranks);
    return l;
}

void bvh_layout_release(bvh_layout *l)
{
    free(l->placements);
    free(l->order);
    free(l->needed);
}

static bvh_part merged_part(const bvh_layout *l, size_t index)
{
    const instance *placed = &l->world->instances[index];
    const tlas_row *row = &l->placements[index].row;
    return (bvh_part){&l->world->meshes[placed->mesh], placed->transform, row->label, row->transmittance,
                      is_opaque(row)};
}

bvh_part *blas_parts(gpu *g, const bvh_layout *l, size_t blas, size_t *count)
{
    bvh_part *parts = gpu_host_memory(g, blas ? 1 : l->merged_count, sizeof *parts);
    *count = 0;
    if (parts && blas)
        parts[(*count)++] =
            (bvh_part){&l->world->meshes[l->order[(blas - 1) / 2]], glms_mat4_identity(), .opaque = blas % 2};
    for (size_t i = 0; parts && !blas && i < l->world->instance_count; i++)
        if (l->placements[i].merged)
            parts[(*count)++] = merged_part(l, i);
    return parts;
}
