#include "gpu_scene/acceleration.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

#include "gpu/program.h"
#include "gpu/row.h"
#include "scene/accel/bvh_triangles.h"

ROW(tlas_row, TLAS_ROW);

/* How many triangles the second and later copies of meshes may add to the merged BLAS. */
enum { MOST_COPIED_TRIANGLES = 1 << 18 };

/* An instance that is smaller than this share of its distance from the origin would lose detail in world space. */
static const float LEAST_MERGED_SIZE = 1e-4F;

/* How rays reach an instance. */
typedef struct {
    tlas_row row;
    shape_family family; /* FAMILIES if it is in no TLAS */
    bool merged;
} placement;

/* BLAS 0 is the merged one. Then each mesh has two numbers: for its opaque instances, and for its others. */
typedef struct {
    const scene *world;
    placement *placements; /* by instance */
    uint32_t *order;       /* of the meshes */
    bool *needed;          /* by BLAS */
    size_t blas_count, merged_count;
} layout;

static void fail_memory(gpu *g)
{
    if (gpu_ok(g))
        glisk_error_set(&g->error, GLISK_ERROR_MEMORY, NULL, "out of memory for the BVH");
}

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
static placement placement_of(const scene *world, size_t index)
{
    const instance *placed = &world->instances[index];
    const mesh *shape = &world->meshes[placed->mesh];
    placement p = {.family = FAMILIES};
    if (placed->flags & INSTANCE_ALPHA_ZERO || !shape->triangle_count || !invert(placed, &p.row))
        return p;
    shape_kind kind = placed->flags & INSTANCE_ALPHA_VARIES ? SHAPE_MESH : mesh_primitive_kind(shape);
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
static void choose_merged(gpu *g, layout *l)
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
        placement *p = &l->placements[i];
        p->merged = p->merged && copied[world->instances[i].mesh] <= allowance;
        p->family = p->merged ? FAMILIES : p->family;
        l->merged_count += p->merged;
    }
    free(copied);
}

static layout layout_of(gpu *g, const scene *world)
{
    layout l = {.world = world, .order = mesh_order(g, world), .blas_count = 1 + 2 * world->mesh_count};
    l.placements = gpu_host_memory(g, world->instance_count, sizeof *l.placements);
    l.needed = gpu_host_memory(g, l.blas_count, sizeof *l.needed);
    int *ranks = gpu_host_memory(g, world->mesh_count, sizeof *ranks);
    for (size_t i = 0; i < world->mesh_count && gpu_ok(g); i++)
        ranks[l.order[i]] = (int)i;
    for (size_t i = 0; i < world->instance_count && gpu_ok(g); i++)
        l.placements[i] = placement_of(world, i);
    choose_merged(g, &l);
    for (size_t i = 0; i < world->instance_count && gpu_ok(g); i++) {
        placement *p = &l.placements[i];
        p->row.blas = p->family == FAMILY_MESH ? 1 + 2 * ranks[world->instances[i].mesh] + !is_opaque(&p->row) : 0;
        l.needed[p->row.blas] = true;
    }
    free(ranks);
    return l;
}

static void layout_release(layout *l)
{
    free(l->placements);
    free(l->order);
    free(l->needed);
}

static bvh_part merged_part(const layout *l, size_t index)
{
    const instance *placed = &l->world->instances[index];
    const tlas_row *row = &l->placements[index].row;
    return (bvh_part){&l->world->meshes[placed->mesh], placed->transform, row->label, row->transmittance,
                      is_opaque(row)};
}

/* What a BLAS is made of. The caller frees them. */
static bvh_part *blas_parts(gpu *g, const layout *l, size_t blas, size_t *count)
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

static digest parts_key(const bvh_part *parts, size_t count)
{
    hasher hash = hasher_begin();
    hasher_add_text(&hash, "blas");
    for (size_t i = 0; i < count; i++) {
        hasher_add(&hash, &parts[i].shape->key, sizeof(digest));
        hasher_add(&hash, &parts[i].transform, sizeof parts[i].transform);
        hasher_add(&hash, &parts[i].label, sizeof parts[i].label);
        hasher_add(&hash, &parts[i].transmittance, sizeof parts[i].transmittance);
        hasher_add(&hash, &parts[i].opaque, sizeof parts[i].opaque);
    }
    return hasher_end(&hash);
}

void blas_hash(gpu *g, const scene *world, hasher *hash)
{
    layout l = layout_of(g, world);
    for (size_t i = 0; i < l.blas_count && gpu_ok(g); i++) {
        size_t count = 0;
        bvh_part *parts = l.needed[i] ? blas_parts(g, &l, i, &count) : NULL;
        digest key = parts_key(parts, count);
        hasher_add(hash, &key, sizeof key);
        free(parts);
    }
    layout_release(&l);
}

/* The cache owns it. */
static const bvh4 *blas_of(gpu *g, const layout *l, size_t blas, asset_cache *decoded)
{
    size_t count;
    bvh_part *parts = blas_parts(g, l, blas, &count);
    digest key = parts_key(parts, count);
    bvh4 *tree = asset_cache_find(decoded, &key);
    if (!tree) {
        tree = bvh_triangles_build(parts, count);
        if (!tree || !asset_cache_keep(decoded, &key, tree, sizeof *tree + tree->count * sizeof(bvh4_row), free)) {
            fail_memory(g);
            tree = NULL;
        }
    }
    free(parts);
    return tree;
}

/* Puts trees end to end in a table, and notes where each starts, or -1 for NULL. */
static texture bvhs_upload(gpu *g, const bvh4 *const *trees, size_t count, int32_t *roots)
{
    size_t used = 0;
    for (size_t i = 0; i < count && gpu_ok(g); i++) {
        roots[i] = trees[i] ? (int32_t)used : -1;
        used += trees[i] ? trees[i]->count : 0;
    }
    texture table = texture_create_table(g, GL_RGBA32UI, TEXELS(bvh4_row) * used, NULL);
    for (size_t i = 0; i < count && gpu_ok(g); i++)
        if (trees[i])
            texture_fill_table(g, table, TEXELS(bvh4_row) * roots[i], TEXELS(bvh4_row) * trees[i]->count,
                               trees[i]->rows);
    return table;
}

blas_tables blas_upload(gpu *g, const scene *world, asset_cache *decoded)
{
    layout l = layout_of(g, world);
    const bvh4 **trees = gpu_host_memory(g, l.blas_count, sizeof(const bvh4 *));
    int32_t *roots = gpu_host_memory(g, l.blas_count, sizeof *roots);
    for (size_t i = 0; i < l.blas_count && gpu_ok(g); i++)
        trees[i] = i == 0 || l.needed[i] ? blas_of(g, &l, i, decoded) : NULL;
    blas_tables blas = {.rows = bvhs_upload(g, trees, l.blas_count, roots)};
    blas.roots = texture_create_table(g, GL_R32UI, l.blas_count, roots);
    free(roots);
    free(trees);
    layout_release(&l);
    return blas;
}

typedef struct {
    const layout *all;
    const uint32_t *instances;
} family_members;

static bounds member_box(const void *context, size_t index)
{
    const family_members *members = context;
    return members->all->world->instances[members->instances[index]].box;
}

static void fill_leaf(const void *context, size_t index, bvh4_row *leaf)
{
    const family_members *members = context;
    memcpy(leaf, &members->all->placements[members->instances[index]].row, sizeof *leaf);
}

/* NULL for a family with no members. */
static bvh4 *family_build(gpu *g, const layout *l, shape_family family)
{
    uint32_t *instances = gpu_host_memory(g, l->world->instance_count, sizeof *instances);
    size_t count = 0;
    for (uint32_t i = 0; instances && i < l->world->instance_count; i++)
        if (l->placements[i].family == family)
            instances[count++] = i;
    bvh4 *tree =
        count ? bvh4_build((bvh4_source){&(family_members){l, instances}, count, member_box, fill_leaf}) : NULL;
    if (count && !tree)
        fail_memory(g);
    free(instances);
    return tree;
}

tlas_tables tlas_upload(gpu *g, const scene *world)
{
    layout l = layout_of(g, world);
    tlas_tables tlas = {.any_merged = l.merged_count > 0};
    for (size_t i = 0; i < world->instance_count && gpu_ok(g); i++)
        tlas.alpha_varies |= (l.placements[i].row.label & LABEL_ALPHA_VARIES) != 0;
    bvh4 *trees[FAMILIES];
    for (shape_family family = 0; family < FAMILIES; family++)
        trees[family] = family_build(g, &l, family);
    tlas.rows = bvhs_upload(g, (const bvh4 *const *)trees, FAMILIES, tlas.roots);
    for (shape_family family = 0; family < FAMILIES; family++)
        free(trees[family]);
    layout_release(&l);
    return tlas;
}

const char *bvh_macro(const tlas_tables *tlas)
{
#define FOUR(a, b, c, d) "BVH_NEEDS " #a, "BVH_NEEDS " #b, "BVH_NEEDS " #c, "BVH_NEEDS " #d
    static const char *const macros[] = {FOUR(0, 1, 2, 3),     FOUR(4, 5, 6, 7),     FOUR(8, 9, 10, 11),
                                         FOUR(12, 13, 14, 15), FOUR(16, 17, 18, 19), FOUR(20, 21, 22, 23),
                                         FOUR(24, 25, 26, 27), FOUR(28, 29, 30, 31)};
#undef FOUR
    const int32_t *roots = tlas->roots;
    bool instanced = roots[FAMILY_MESH] >= 0;
    int needs = (roots[FAMILY_ROUND] >= 0) + 2 * (instanced || tlas->any_merged) + 4 * tlas->alpha_varies;
    return needs ? macros[needs + 8 * (roots[FAMILY_FLAT] < 0) + 16 * (tlas->any_merged && !instanced)] : "";
}

void bvh_bind(gpu *g, const blas_tables *blas, const tlas_tables *tlas)
{
    static const char *const names[FAMILIES] = {"flat_root", "round_root", "mesh_root"};
    uniform_texture(g, "blas_rows", blas->rows);
    uniform_texture(g, "blas_roots", blas->roots);
    uniform_texture(g, "tlas_rows", tlas->rows);
    for (shape_family family = 0; family < FAMILIES; family++)
        uniform_number(g, names[family], tlas->roots[family]);
}
